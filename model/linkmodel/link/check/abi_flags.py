"""Whether the inputs can run together: their e_flags and attribute sections must agree."""

from collections.abc import Iterator

from linkmodel.arch.conventions import conventions_of
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.errors import LinkError, PermittedError, bad_input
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
            yield error if is_certain else PermittedError(**vars(error))
    yield from _check_attributes(plan)


def attribute_sections(plan: Plan) -> list[Section]:
    sections = (section for file in plan.objects for section in file.sections)
    return [
        section for section in sections if section.name == plan.arch.attributes and section.data
    ]


def _check_attributes(plan: Plan) -> Iterator[LinkError]:
    """Linkers differ in which conflicts they look for."""
    sections = attribute_sections(plan)
    if sections and (merge := conventions_of(plan.arch).merge_attributes):
        try:
            merge([(section.file, section.data) for section in sections])
        except (FormatError, UnsupportedFormat) as error:
            yield PermittedError(**vars(bad_input(str(error))))
