"""Which CPU a link is for."""

from collections.abc import Sequence

from linkmodel.arch import ARCHES, arch_for
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.records import Header
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import Unsupported
from linkmodel.link.inputs.library import Library
from linkmodel.link.options.command import Command


def arch_named(emulation: str | None) -> Arch | None:
    return next(
        (a for a in ARCHES.values() if emulation in (a.emulation, *a.other_emulations)), None
    )


def is_for(arch: Arch, header: Header) -> bool:
    return arch_for(header) is arch


def arch_of(command: Command, objects: Sequence[ElfFile], libraries: Sequence[Library]) -> Arch:
    """That of `-m`, or else of the first input. With neither, any will do."""
    headers = [(file.name, file.header) for file in objects]
    headers += [(library.name, library.image.header) for library in libraries]
    if command.emulation:
        arch = arch_named(command.emulation)
    else:
        arch = arch_for(headers[0][1]) if headers else next(iter(ARCHES.values()))
    if arch is None:
        raise Unsupported(f"the CPU of {command.emulation or headers[0][0]}")
    for name, header in headers:
        if not is_for(arch, header):
            raise FormatError(f"{name} is not for {arch.name}")
    return arch
