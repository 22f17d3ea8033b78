"""Replacing an imported function in a running program, by rewriting its GOT slots.

Only the calls that go through one module's slots are redirected. Other modules have their own
slots, and the defining library may call the function directly. The write is made with the program's
own permissions, so it fails on a page that RELRO protects.
"""

from collections.abc import Mapping
from typing import NamedTuple

from linkmodel.formats.elf.abi import STT
from linkspec.run.cpu import Debuggee
from linkspec.run.got.slots import SlotReader, file_slots, lazy_target
from linkspec.run.modules import MappedModule
from linkspec.run.trace import Moment, Rebound, is_named

Addresses = Mapping[tuple[str, str], int]


class Swap(NamedTuple):
    """One entry of a spec's `rebind`, with what the tracer needs to carry it out."""

    moment: Moment
    module: str
    slot: str
    to: str
    keep: str | None
    original: tuple[str, int] | None
    """The module and link-time address that the resolver would find, for a slot that is lazy."""
    in_words: bool
    """Whether word-sized relocations against the symbol fill GOT slots, and not pointer
    variables."""
    keep_is_narrow: bool
    """`keep` is smaller than a pointer, so an address would overwrite the next variable."""


def address_in(module: MappedModule, name: str, addresses: Addresses) -> int | None:
    """A symbol's run-time address in a module. None for an IFUNC, whose symbol is only its
    resolver."""
    symbols = [symbol for symbol in module.definitions(name) if symbol.is_defined]
    resolvers = {p.addend for p in file_slots(module.image).values() if p.kind == "ifunc"}
    located = addresses.get((module.name, name))
    if located in resolvers or any(symbol.type == STT.GNU_IFUNC for symbol in symbols):
        return None
    if located is not None:
        return module.base + located
    return next((module.address(s) for s in symbols if not s.is_hidden_version), None)


def carry_out(
    swap: Swap, program: Debuggee, reader: SlotReader, first: str, addresses: Addresses
) -> Rebound:
    """Names are looked for in the module `first`, then in the build's, then in the system's."""
    order = sorted(reader.modules, key=lambda m: (m.name != first, not m.own, m.name))
    modules = {module.name: module for module in order}

    def find(name: str) -> int | None:
        return next(filter(None, (address_in(m, name, addresses) for m in order)), None)

    if (module := modules.get(swap.module)) is None:
        return "no module"
    slots = [
        place
        for place in file_slots(module.image).values()
        if is_named(place, swap.slot) and (place.kind != "word" or swap.in_words)
    ]
    if not slots:
        return "no slot"
    replacement = find(swap.to)
    if replacement is None or not any(each.runs(replacement) for each in order):
        return "no replacement"
    variable = find(swap.keep) if swap.keep and not swap.keep_is_narrow else None
    if swap.keep and not (variable and program.is_writable(variable)):
        return "no variable"
    if not all(program.is_writable(module.base + place.offset) for place in slots):
        return "refused"
    if variable:
        place = max(slots, key=lambda place: place.kind == "plt")
        original = program.word(module.base + place.offset)
        # If the replacement called the lazy slot's old value, the resolver would undo the
        # rebinding.
        if place.kind == "plt" and original == lazy_target(module, place):
            if swap.original is None or swap.original[0] not in modules:
                return "no original"
            original = modules[swap.original[0]].base + swap.original[1]
        program.set_word(variable, original)
    for place in slots:
        program.set_word(module.base + place.offset, replacement)
    return "done"
