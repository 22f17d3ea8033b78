"""Copy relocations: how a program uses a library's variable without a GOT slot.

A compiler that is building a program, and not a library, may assume that every variable is in that
program. For `extern int n`, gcc on x86-64 writes:

    mov n(%rip), %eax

This needs `n` at a distance that is known at link time. If `n` turns out to be in libn.so, there is
no such distance, and the instruction has no room for a load from the GOT. So the linker moves the
variable into the program (rule relocation.copy):

1. It reserves room for `n` in the program, of the size that the library's symbol gives.
2. It adds a COPY relocation, for which the loader copies the initial value from the library.
3. It exports `n` from the program. The library reaches `n` through its GOT, and the loader searches
   the program first. So the library uses the copy too, and the original is never used again.

If the library has several names for the variable, as glibc has `environ` and `__environ`, the
program must export them all. Otherwise a store through one would not be seen through another.

The price is that the variable's size is built into the program, so a later version of the library
must not change it. The plan says which variables need a copy: see `link/check/relocation_scan.py`.

Try `linkspec explain pic/copy-relocation`.
"""

from math import gcd

from linkmodel.formats.elf.abi import PF, PT, SHT
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.link.emit.places import Place, constant
from linkmodel.link.emit.state import WRITABLE, Link, OutputSymbol
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed
from linkmodel.link.symbols import Kind, ResolvedSymbol


def add_copies(link: Link) -> None:
    """Makes one copy of each variable that needs one, and gives all its names that address."""
    plan = link.plan
    imported = [t for t in plan.symbols.values() if t.definition.kind is Kind.SHARED]
    copies: dict[tuple[str, int, int], Place] = {}
    for symbol in imported:
        if symbol in plan.copied and _variable(symbol) not in copies:
            copies[_variable(symbol)] = _copy(link, symbol)
    for symbol in imported:
        if _variable(symbol) in copies:
            link.allocated[symbol] = copies[_variable(symbol)]


def _variable(symbol: ResolvedSymbol) -> tuple[str, int, int]:
    """Identifies a library's variable. It is the same for all of the variable's names."""
    return symbol.definition.file, symbol.definition.value, symbol.definition.type


def _copy(link: Link, symbol: ResolvedSymbol) -> Place:
    library = link.plan.library(symbol.definition.file)
    address = symbol.definition.value
    names = [a for a in library.aliases(symbol.definition) if _is_unclaimed(link, a, symbol)]
    segment = library.image.load_at(address)
    if segment is None or not names:
        message = f"`{symbol.name}` cannot be copied: it is not in the memory of {library.name}"
        raise LinkFailed(LinkError(ErrorKind.NEEDS_PIC, "relocation.copy", message, symbol.name))

    # The copy of a read-only variable goes where it becomes read-only after relocation.
    if segment.flags & PF.W and not _is_relro(library.image, address):
        section = link.table(".dynbss", SHT.NOBITS, WRITABLE)
    else:
        section = link.table(".copy.rel.ro", SHT.PROGBITS, WRITABLE)
    # The loader copies as many bytes as the relocation's symbol has, so use the largest alias.
    largest = max(names, key=lambda alias: (alias.size, alias.name == symbol.name))
    # A symbol does not record its alignment, but it cannot be stricter than its address is.
    place = section.reserve(largest.size, gcd(address, max(segment.align, 1)))

    for alias in names:
        link.dynamic_symbols[alias.name, alias.version] = OutputSymbol(
            alias.name,
            alias.bind,
            alias.type,
            place=place,
            size=alias.size,
            version=alias.version,
            library=library.needed_name,
        )
    named = largest.name, largest.version
    link.add_dynamic_relocation(place, link.plan.arch.dynamic.copy, constant(0), named)
    return place


def _is_unclaimed(link: Link, alias: DynamicSymbol, symbol: ResolvedSymbol) -> bool:
    """Whether the alias still names this variable. The program or an earlier library may have
    defined that name as something else."""
    if (alias.name, alias.version) == (symbol.name, symbol.definition.version):
        return True
    winner = link.plan.symbols.get(alias.name)
    return winner is None or winner.definition.file == symbol.definition.file


def _is_relro(image: Image, address: int) -> bool:
    relro = image.segment(PT.GNU_RELRO)
    return relro is not None and relro.vaddr <= address < relro.end
