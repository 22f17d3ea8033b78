"""Which CPU a link is for, and whether its inputs can run together on it."""

from collections.abc import Iterator, Sequence

from linkmodel.arch import ARCHES, BY_MACHINE
from linkmodel.arch.conventions import conventions_of
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.elf_class import class_of
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.records import Header
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.errors import LinkError, PermittedError, Unsupported, bad_input
from linkmodel.link.inputs.library import Library
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan


def arch_named(emulation: str | None) -> Arch | None:
    return next(
        (a for a in ARCHES.values() if emulation in (a.emulation, *a.other_emulations)), None
    )


def is_for(arch: Arch, header: Header) -> bool:
    return header.machine == arch.machine and class_of(header) is arch.elf


def arch_of(command: Command, objects: Sequence[ElfFile], libraries: Sequence[Library]) -> Arch:
    """That of `-m`, or else of the first input. With neither, any will do."""
    headers = [(file.name, file.header) for file in objects]
    headers += [(library.name, library.image.header) for library in libraries]
    if command.emulation:
        arch = arch_named(command.emulation)
    else:
        arch = next(
            (a for a in BY_MACHINE.values() if not headers or is_for(a, headers[0][1])), None
        )
    if arch is None:
        raise Unsupported(f"the CPU of {command.emulation or headers[0][0]}")
    for name, header in headers:
        if not is_for(arch, header):
            raise FormatError(f"{name} is not for {arch.name}")
    return arch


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
