"""The CPUs that the model knows. Each is a package here, named for it, that defines `ARCH`."""

from importlib import import_module
from pkgutil import iter_modules

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.elf_class import class_of
from linkmodel.formats.elf.records import Header

ARCHES: dict[str, Arch] = {
    found.name: import_module(f"{__name__}.{found.name}").ARCH
    for found in iter_modules(__path__)
    if found.ispkg
}
_BY_HEADER = {(arch.machine, arch.elf.number): arch for arch in ARCHES.values()}


def arch_for(header: Header) -> Arch | None:
    """None for a CPU, or a word size of it, that the model does not know."""
    return _BY_HEADER.get((header.machine, class_of(header).number))


def arch_named(emulation: str | None) -> Arch | None:
    named = (a for a in ARCHES.values() if emulation in (a.emulation, *a.other_emulations))
    return next(named, None)
