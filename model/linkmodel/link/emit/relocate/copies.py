"""Makes room in the program for the libraries' variables that its code reaches directly.

Code that is not position-independent has the variable's address built in. So the variable moves to
the program, the loader copies its first value there, and the library is made to use the copy by
exporting it under every one of its names (rule relocation.copy).
"""

from math import gcd

from linkmodel.formats.elf.abi import PF, PT, SHT
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.link.emit.places import Place, constant
from linkmodel.link.emit.state import WRITABLE, Link, OutputSymbol
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed
from linkmodel.link.symbols import Kind, ResolvedSymbol


def add_copies(link: Link) -> None:
    plan = link.plan
    imported = [t for t in plan.symbols.values() if t.definition.kind is Kind.SHARED]
    copies: dict[tuple[str, int, int], Place] = {}
    for symbol in imported:
        if symbol in plan.copied and _variable(symbol) not in copies:
            copies[_variable(symbol)] = _copy(link, symbol)
    for symbol in imported:
        if _variable(symbol) in copies:
            link.homes[symbol] = copies[_variable(symbol)]


def _variable(symbol: ResolvedSymbol) -> tuple[str, int, int]:
    """What all the names of one variable have in common."""
    return symbol.definition.file, symbol.definition.value, symbol.definition.type


def _copy(link: Link, symbol: ResolvedSymbol) -> Place:
    library = link.plan.library(symbol.definition.file)
    address = symbol.definition.value
    names = [a for a in library.aliases(symbol.definition) if _is_unclaimed(link, a, symbol)]
    segment = library.image.load_at(address)
    if segment is None or not names:
        message = f"`{symbol.name}` cannot be copied: it is not in the memory of {library.name}"
        raise LinkFailed(LinkError(ErrorKind.NEEDS_PIC, "relocation.copy", message, symbol.name))

    if segment.flags & PF.W and not _is_relro(library.image, address):
        section = link.table(".dynbss", SHT.NOBITS, WRITABLE)
    else:
        section = link.table(".copy.rel.ro", SHT.PROGBITS, WRITABLE)
    # The loader copies as many bytes as the symbol that is named has.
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
    link.ask_loader(place, link.plan.arch.dynamic.copy, constant(0), named)
    return place


def _is_unclaimed(link: Link, alias: DynamicSymbol, symbol: ResolvedSymbol) -> bool:
    """A name that the program or an earlier library defines is another variable's."""
    if (alias.name, alias.version) == (symbol.name, symbol.definition.version):
        return True
    winner = link.plan.symbols.get(alias.name)
    return winner is None or winner.definition.file == symbol.definition.file


def _is_relro(image: Image, address: int) -> bool:
    relro = image.segment(PT.GNU_RELRO)
    return relro is not None and relro.vaddr <= address < relro.end
