"""The CPUs that the model knows. Each is a package here, named for it, that defines `ARCH`.

Start with `table.py`, which explains relocations, and then read `x86_64/`: its table of relocation
types, its PLT in `plt.py`, and its TLS sequences in `rewrites.py`. The other CPUs follow it.
"""

from importlib import import_module
from pkgutil import iter_modules

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import EM
from linkmodel.formats.elf.elf_class import ELF32, class_of
from linkmodel.formats.elf.records import Header

X32, X32_EMULATION = "x32", "elf32_x86_64"
"""Few kernels run x32 programs. So its links are audited and made, but no spec is built for it."""


def load_arch(name: str) -> Arch:
    arch: Arch = import_module(f"{__name__}.{name}").ARCH
    return arch


ARCHES = {
    found.name: load_arch(found.name)
    for found in iter_modules(__path__)
    if found.ispkg and found.name != X32
}
"""The CPUs for which specs are built and run, by name."""

_BY_HEADER = {(arch.machine, arch.elf.number): arch for arch in ARCHES.values()}


def arch_for(header: Header) -> Arch | None:
    """The CPU of an ELF file. None for a CPU, or a word size of it, that the model lacks."""
    key = header.machine, class_of(header).number
    return _BY_HEADER.get(key) or (load_arch(X32) if key == (EM.X86_64, ELF32.number) else None)


def arch_named(emulation: str | None) -> Arch | None:
    """The CPU that `ld -m` chooses by this name."""
    if emulation == X32_EMULATION:
        return load_arch(X32)
    named = (a for a in ARCHES.values() if emulation in (a.emulation, *a.other_emulations))
    return next(named, None)
