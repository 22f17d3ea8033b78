"""Whether the inputs can run together: their e_flags and attribute sections must agree."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from linkmodel.arch.conventions import conventions_of
from linkmodel.formats.elf.abi import EM
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.errors import LinkError, bad_input
from linkmodel.link.plan import Plan


def has_code(file: ElfFile) -> bool:
    return any(section.is_code and section.size for section in file.sections)


def check_abi_flags(plan: Plan) -> Iterator[LinkError]:
    """Code that passes arguments in different ways cannot be joined. Data can, by some linkers."""
    files = [(f.name, f.header.flags, has_code(f)) for f in plan.objects]
    files.sort(key=lambda file: not file[2])
    files += [(library.name, library.image.header.flags, False) for library in plan.libraries]
    for name, flags, is_certain in files[1:]:
        if (flags ^ files[0][1]) & plan.arch.abi_flags:
            error = bad_input(f"{name} and {files[0][0]} are for different calling conventions")
            yield error if is_certain else error.permitted()
    try:
        merged_attributes(plan)
    except (FormatError, UnsupportedFormat) as error:
        # Linkers differ in which conflicts they look for. The RISC-V psABI makes each an error.
        is_error = plan.arch.machine == EM.RISCV and not isinstance(error, UnsupportedFormat)
        conflict = bad_input(str(error))
        yield conflict.violation() if is_error else conflict.permitted()


def merged_flags(plan: Plan) -> int:
    """The output needs all that any input does. Those with code agree where they must."""
    if plan.arch.output_flags:
        return plan.arch.output_flags[0]
    objects = [file for file in plan.objects if has_code(file)] or plan.objects[:1]
    return reduce(or_, (file.header.flags for file in objects), 0)


def attribute_sections(plan: Plan) -> list[Section]:
    name = plan.arch.attributes
    return [s for s in plan.inputs.all_sections if s.name == name and s.data] if name else []


def merged_attributes(plan: Plan) -> tuple[Section, bytes] | None:
    """The first attribute section, if there is any, and the contents that stand for them all."""
    sections = attribute_sections(plan)
    if not (sections and (merge := conventions_of(plan.arch).merge_attributes)):
        return None
    return sections[0], merge([(section.file, section.data) for section in sections])
