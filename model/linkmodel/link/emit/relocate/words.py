"""Fills a word with an address: the linker does so if it can, and otherwise the loader.

A GOT slot and a pointer in a variable pose the same problem, so both are handled here.
"""

from linkmodel.formats.elf.abi import STT
from linkmodel.link.emit.places import Place, constant
from linkmodel.link.emit.state import Link, key_of
from linkmodel.link.symbols import Kind, ResolvedSymbol


def is_left_to_loader(link: Link, target: ResolvedSymbol) -> bool:
    """Whether only the loader can find the symbol's address.

    That is so for a preemptible symbol, unless a program has given it a copy or a canonical PLT
    entry."""
    return target.preemptible and not (target in link.allocated and link.plan.command.is_program)


def is_zero(target: ResolvedSymbol) -> bool:
    """An undefined weak symbol has the address zero (rule resolution.weak-undefined-is-zero)."""
    is_missing = target.weak_reference and target.definition.kind is Kind.UNDEFINED
    return is_missing and not target.preemptible


def needs_resolver(link: Link, target: ResolvedSymbol) -> bool:
    """Whether it is an IFUNC of this module: a function whose address is chosen at load time, by
    calling the *resolver* function that the symbol points to."""
    is_ifunc = target.definition.type == STT.GNU_IFUNC
    return is_ifunc and not target.preemptible and target not in link.allocated


def import_symbol(
    link: Link, place: Place, type: int, target: ResolvedSymbol, addend: int = 0
) -> None:
    """Adds a dynamic relocation for which the loader looks the target up by name."""
    link.imports[target] = None
    link.add_dynamic_relocation(place, type, constant(addend), key_of(target))


def store_address(link: Link, place: Place, target: ResolvedSymbol, addend: int = 0) -> None:
    """Makes the word at `place` hold the target's address at run time."""
    types = link.plan.arch.dynamic
    if is_left_to_loader(link, target):  # Rule export.preemptible.
        import_symbol(link, place, types.word, target, addend)
    elif needs_resolver(link, target):  # Rule relocation.ifunc.
        link.add_dynamic_relocation(place, types.irelative, link.definition_of(target))
    else:
        store_place(link, place, link.address_of(target).plus(addend))


def store_place(link: Link, place: Place, address: Place) -> None:
    """Stores an address in this module. If the module can move, the loader adds its base (rule
    relocation.moves-with-base)."""
    link.store_later(place, address)
    if link.plan.command.is_position_independent and not address.is_absolute:
        link.add_dynamic_relocation(place, link.plan.arch.dynamic.relative, address)
