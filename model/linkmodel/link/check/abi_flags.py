"""Whether the inputs can run together: their e_flags and attribute sections must agree."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from linkmodel.arch.conventions import conventions_of
from linkmodel.formats.attributes import Incompatible
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import LinkError, bad_input
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan


def has_code(file: ElfFile) -> bool:
    return any(section.is_code and section.size for section in file.sections)


def check_abi_flags(plan: Plan) -> Iterator[LinkError]:
    """Objects with code must have the same calling convention. Some linkers exempt those
    without."""
    files = [(f.name, f.header.flags, has_code(f)) for f in plan.objects]
    files.sort(key=lambda file: not file[2])
    files += [(library.name, library.image.header.flags, False) for library in plan.libraries]
    for name, flags, is_certain in files[1:]:
        if (flags ^ files[0][1]) & plan.arch.abi_flags:
            error = bad_input(f"{name} and {files[0][0]} are for different calling conventions")
            yield error if is_certain else error.permitted()
    try:
        merged_attributes(plan)
    except FormatError as conflict:
        # Linkers differ in the other conflicts that they look for. -r may leave any for later.
        is_final = plan.command.output is not Output.RELOCATABLE
        is_checked = is_final and not plan.command.ignores_mismatch
        error = bad_input(str(conflict))
        yield error if is_checked and isinstance(conflict, Incompatible) else error.permitted()


def merged_flags(plan: Plan) -> int:
    """The output's e_flags: the union of those of the objects that have code."""
    if plan.arch.output_flags:
        return plan.arch.output_flags[0]
    objects = [file for file in plan.objects if has_code(file)] or plan.objects[:1]
    return reduce(or_, (file.header.flags for file in objects), 0)


def attribute_sections(plan: Plan) -> list[Section]:
    name = plan.arch.attributes
    return [s for s in plan.inputs.all_sections if s.name == name and s.data] if name else []


def merged_attributes(plan: Plan) -> tuple[Section, bytes] | None:
    """The first attribute section, and the merged contents of all. None if there is none."""
    sections = attribute_sections(plan)
    if not (sections and (merge := conventions_of(plan.arch).merge_attributes)):
        return None
    return sections[0], merge([(section.file, section.data) for section in sections])
