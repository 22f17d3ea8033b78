"""Fills a word with an address or a TLS offset: now if it is known, else through the loader.

A GOT slot and a pointer in a variable are the same problem, so both come here.
"""

from linkmodel.formats.elf.abi import STT
from linkmodel.link.emit.places import Distance, Place, Value, constant
from linkmodel.link.emit.references import TLS_START
from linkmodel.link.emit.state import DTP_ORIGIN, THREAD_POINTER, Link, key_of
from linkmodel.link.symbols import Kind, ResolvedSymbol

_PROGRAM_MODULE = 1
"""The number by which `__tls_get_addr` knows the program."""


def is_left_to_loader(link: Link, target: ResolvedSymbol) -> bool:
    """A program's copy or PLT entry is final. A library's COMMON may yet be replaced."""
    return target.preemptible and not (target in link.homes and link.plan.command.is_program)


def is_zero(target: ResolvedSymbol) -> bool:
    """Rule resolution.weak-undefined-is-zero."""
    is_missing = target.weak_reference and target.definition.kind is Kind.UNDEFINED
    return is_missing and not target.preemptible


def needs_resolver(link: Link, target: ResolvedSymbol) -> bool:
    """An IFUNC of this module, whose address is whatever its resolver returns."""
    is_ifunc = target.definition.type == STT.GNU_IFUNC
    return is_ifunc and not target.preemptible and target not in link.homes


def import_symbol(
    link: Link, place: Place, type: int, target: ResolvedSymbol, addend: int = 0
) -> None:
    link.imports[target] = None
    link.ask_loader(place, type, constant(addend), key_of(target))


def store_address(link: Link, place: Place, target: ResolvedSymbol, addend: int = 0) -> None:
    types = link.plan.arch.dynamic
    if is_left_to_loader(link, target):  # Rule export.preemptible.
        import_symbol(link, place, types.word, target, addend)
    elif needs_resolver(link, target):  # Rule relocation.ifunc.
        link.ask_loader(place, types.irelative, link.definition_of(target))
    else:
        store_place(link, place, link.address_of(target).plus(addend))


def store_place(link: Link, place: Place, address: Place) -> None:
    """Rule relocation.moves-with-base."""
    link.store_later(place, address)
    if link.plan.command.is_position_independent and not address.is_absolute:
        link.ask_loader(place, link.plan.arch.dynamic.relative, address)


def tls_offset(link: Link, target: ResolvedSymbol, origin: str, addend: int = 0) -> Value:
    """From the start of the module's block, or from the thread pointer."""
    if target.definition.kind is Kind.UNDEFINED:
        return constant(addend)  # A weak one, which code must not touch.
    return Distance(link.address_of(target).plus(addend), link.linker_symbol(origin))


def store_tp_offset(link: Link, place: Place, target: ResolvedSymbol, addend: int = 0) -> None:
    """Only a program knows where its block lies: next to the thread pointer."""
    type = link.plan.arch.dynamic.tls_tp_offset
    if link.plan.command.is_program and not target.preemptible:
        link.store_offset_later(place, tls_offset(link, target, THREAD_POINTER, addend))
    else:
        store_by_loader(link, place, type, target, addend)


def tls_distance(link: Link, target: ResolvedSymbol, end: str, addend: int = 0) -> Value:
    """The other way round: from the variable to its block's start, or to the thread pointer."""
    if target.definition.kind is Kind.UNDEFINED:
        return constant(addend)
    return Distance(link.linker_symbol(end).plus(addend), link.address_of(target))


def store_tp_distance(link: Link, place: Place, target: ResolvedSymbol, addend: int = 0) -> None:
    type = link.plan.arch.loading.negated_tp_offset
    assert type is not None
    if target.preemptible:
        import_symbol(link, place, type, target, addend)
    elif link.plan.command.is_program:
        link.store_later(place, tls_distance(link, target, THREAD_POINTER, addend))
    else:
        link.ask_loader(place, type, tls_distance(link, target, TLS_START, addend))


def store_dtp_offset(link: Link, place: Place, target: ResolvedSymbol, addend: int = 0) -> None:
    if target.preemptible:
        import_symbol(link, place, link.plan.arch.dynamic.tls_dtp_offset, target, addend)
    else:
        link.store_later(place, tls_offset(link, target, DTP_ORIGIN, addend))


def store_module(link: Link, place: Place, target: ResolvedSymbol | None) -> None:
    """The number of the module that defines the target, or of this one."""
    type = link.plan.arch.dynamic.tls_module
    if target and target.preemptible:
        import_symbol(link, place, type, target)
    elif link.plan.command.is_program:
        link.store_later(place, constant(_PROGRAM_MODULE))
    else:
        link.ask_loader(place, type, constant(0))


def store_by_loader(
    link: Link, place: Place, type: int, target: ResolvedSymbol, addend: int = 0
) -> None:
    """The loader learns of a thread-local variable by name, or by its offset in this module."""
    if target.preemptible:
        import_symbol(link, place, type, target, addend)
    else:
        link.ask_loader(place, type, tls_offset(link, target, TLS_START, addend))
