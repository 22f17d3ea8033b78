"""Reading arm64 code. An address takes two instructions: `adrp` for its page, and one for the rest.

A load from the GOT may become an `add`. Where the object has a linker optimisation hint, the linker
may rewrite the whole sequence, so the sequence is judged by what it computes.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from linkmodel.arch.aarch64.immediates import ADRP, BRANCH, LITERAL, low12
from linkmodel.macho.atoms import Atom, Reference, Use
from linkmodel.macho.cpus.aarch64_sequences import NOP, Effect, is_add, offset_of, operation
from linkmodel.macho.cpus.code import Helper, InvalidRewrite, Reach, Row, Unpaired
from linkmodel.macho.image import Image

RELOCATIONS = {
    "ARM64_RELOC_UNSIGNED": Row(Use.POINTER),
    "ARM64_RELOC_BRANCH26": Row(Use.CALL, False),
    "ARM64_RELOC_PAGE21": Row(Use.ADDRESS, False),
    "ARM64_RELOC_PAGEOFF12": Row(Use.ADDRESS, False),
    "ARM64_RELOC_GOT_LOAD_PAGE21": Row(Use.GOT, False),
    "ARM64_RELOC_GOT_LOAD_PAGEOFF12": Row(Use.GOT, False),
    "ARM64_RELOC_POINTER_TO_GOT": Row(Use.GOT, False),
}
_FREE_BITS = {
    "ARM64_RELOC_BRANCH26": BRANCH.mask,
    "ARM64_RELOC_PAGE21": ADRP.mask,
    "ARM64_RELOC_PAGEOFF12": low12(1).mask,
    "ARM64_RELOC_GOT_LOAD_PAGE21": ADRP.mask,
    "ARM64_RELOC_GOT_LOAD_PAGEOFF12": 0xFFFFFC00,
}
_SAME_PAGE = 1
"""The kind of hint which says that a second `adrp` can go if it gives the same page as the
first."""
_BR_X16, _PUSH_X16_X17 = 0xD61F0200, 0xA9BF47F0


def _hints(atom: Atom) -> list[tuple[int, ...]]:
    """The offsets of each hinted sequence that starts with a PAGE21 and a PAGEOFF12 relocation."""
    types = {reference.offset: reference.type for reference in atom.references}
    return [
        offsets
        for kind, offsets in atom.hints
        if kind != _SAME_PAGE and len(offsets) in (2, 3)
        if types.get(offsets[0], "").endswith("PAGE21")
        if types.get(offsets[1], "").endswith("PAGEOFF12")
    ]


def _earlier_pages(atom: Atom) -> dict[int, int]:
    """For each `adrp` that may become a `nop`, the offset of the earlier one that replaces it."""
    pairs = (offsets for kind, offsets in atom.hints if kind == _SAME_PAGE and len(offsets) == 2)
    return {second: first for first, second in pairs}


def free_bits(atom: Atom) -> Iterator[tuple[int, int, int]]:
    for reference in atom.references:
        yield reference.offset, reference.size, _FREE_BITS.get(reference.type, -1)
    hinted = [offset for offsets in _hints(atom) for offset in offsets]
    for offset in (*hinted, *_earlier_pages(atom)):
        yield offset, 4, -1


def _word(atom: Atom, offset: int) -> int:
    return int.from_bytes(atom.section.data[atom.start + offset :][:4], "little")


def _pair(atom: Atom, half: Reference) -> tuple[Reference, Reference]:
    """The PAGE21 and PAGEOFF12 relocations of one address, given either. Its partner is the nearest
    with the same addend and register, and preferably in the usual order."""
    is_page = half.type.endswith("PAGE21")
    pairs = [
        (half, other) if is_page else (other, half)
        for other in atom.references
        if (other.target, other.use) == (half.target, half.use)
        and other.type.endswith("PAGEOFF12" if is_page else "PAGE21")
    ]
    hinted = {offset for offsets in _hints(atom) for offset in offsets}

    def unlikeliness(pair: tuple[Reference, Reference]) -> tuple[bool, bool, bool, int]:
        page, low = pair
        other_register = _word(atom, page.offset) & 31 != _word(atom, low.offset) >> 5 & 31
        distance = low.offset - page.offset
        return page.addend != low.addend, other_register, distance < 0, abs(distance)

    free = [pair for pair in pairs if hinted.isdisjoint(each.offset for each in pair)]
    if not free:
        raise Unpaired
    return min(free, key=unlikeliness)


def reach(image: Image, atom: Atom, address: int, reference: Reference) -> Reach:
    place = address + reference.offset
    if reference.use is Use.CALL:
        return Reach(place + BRANCH.extract(image.number(place, 4)))
    if "PAGE" not in reference.type:
        return Reach(place + image.number(place, 4, signed=True), is_slot=True)
    sequence = next((each for each in _hints(atom) if reference.offset in each[:2]), None)
    if sequence is None:
        page, low = _pair(atom, reference)
        sequence = page.offset, low.offset
    else:
        low = next(other for other in atom.references if other.offset == sequence[1])
    reached = _evaluate(image, atom, address, sequence, reference.use is Use.GOT)
    return reached._replace(address=reached.address + reference.addend - low.addend)


def _evaluate(
    image: Image, atom: Atom, address: int, sequence: Sequence[int], is_got: bool
) -> Reach:
    """What the instructions at these offsets compute in the output. Raises InvalidRewrite."""

    def at(offsets: Sequence[int]) -> list[tuple[int, int]]:
        return [(address + offset, image.number(address + offset, 4)) for offset in offsets]

    own = [_word(atom, offset) for offset in sequence]
    first, earlier = sequence[0], _earlier_pages(atom)
    while first in earlier and image.number(address + first, 4) == NOP:
        first = earlier.pop(first)
    is_borrowed = first != sequence[0]
    effect = Effect()
    try:
        effect.run(at([first]))
    except InvalidRewrite:
        if not is_borrowed:  # Otherwise the rest may not need the earlier page at all.
            raise
    if is_borrowed:
        effect = Effect({n: value for n, value in effect.registers.items() if n == own[0] & 31})
    if not {*effect.registers} <= {word & 31 for word in own}:
        raise InvalidRewrite("an instruction that sets another register")
    base, page = own[1] >> 5 & 31, effect.registers.get(own[0] & 31)
    if page:  # The page may have been moved to another register on the way.
        effect.registers[base] = page
    effect.run(at(sequence[1:]))
    if not {*effect.registers} <= {base, *(word & 31 for word in own)}:
        raise InvalidRewrite("an instruction that sets another register")
    loads, last = effect.accesses, own[-1]
    if len(own) == 2 and (is_got or is_add(last)):
        reached = effect.registers.get(last & 31)
    elif loads and loads[-1].operation == operation(last):
        _, start, offset = loads.pop()
        offset -= offset_of(last) if len(own) == 3 else 0
        is_sound = not (start.is_slot and offset)
        reached = start._replace(address=start.address + offset) if is_sound else None
    else:
        reached = None
    if not reached or len(loads) != reached.is_slot or not all(a.loads_address for a in loads):
        raise InvalidRewrite("instructions that do something else than the object's")
    return reached


def _registers_set(image: Image, address: int, count: int) -> dict[int, Reach]:
    """The registers that `count` instructions set. Empty unless they only compute and load
    addresses."""
    places = range(address, address + 4 * count, 4)
    with suppress(InvalidRewrite):
        effect = Effect().run((place, image.number(place, 4)) for place in places)
        if all(access.loads_address for access in effect.accesses):
            return effect.registers
    return {}


def stub(image: Image, address: int) -> Reach | None:
    registers = _registers_set(image, address, 2)
    is_stub = set(registers) == {16} and image.number(address + 8, 4) == _BR_X16
    return registers[16] if is_stub else None


def helper(image: Image, address: int) -> Helper | None:
    """An entry is `ldr w16, offset; b head`. The head pushes x16 and the cookie, and jumps."""
    load, jump = image.number(address, 4), image.number(address + 4, 4)
    head = address + 4 + BRANCH.extract(jump)
    cookie, binder = _registers_set(image, head, 2), stub(image, head + 12)
    if (
        (load & 0xFF00001F, jump >> 26) == (0x18000010, 0b000101)
        and (set(cookie), image.number(head + 8, 4)) == ({17}, _PUSH_X16_X17)
        and not cookie[17].is_slot
        and binder
        and binder.is_slot
    ):
        offset = image.number(address + LITERAL.extract(load), 4)
        return Helper(offset, cookie[17].address, binder.address)
    return None


def binder_arguments(first: int, second: int) -> tuple[int, int]:
    return first, second
