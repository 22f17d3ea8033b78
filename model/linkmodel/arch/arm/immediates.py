"""The fields of Arm's and Thumb's instructions that relocations fill.

A Thumb instruction of 32 bits is two halfwords. Read as one little-endian number, the first of
them is the low half.
"""

from collections.abc import Callable
from typing import Any

from linkmodel.arch.immediate import Bits, Coding, Immediate, Number, signed

_WORD_OR_THUMB, _THUMB = 0b1011, 0b10
"""For `Immediate.remainders`: a code address is 0, 1 or 3 modulo 4, and a Thumb one is odd."""


def _plain(*runs: Bits) -> Immediate:
    return Immediate(runs, runs[-1].low + runs[-1].width)


def _same(value: Number) -> Number:
    return value


def _with_thumb_bit(plain: Immediate) -> Immediate:
    """The field of a branch that stays in Thumb state, so that its target always has bit 0 set."""
    encode, decode, _ = plain.coding or Coding(_same, _same)
    coding = Coding(encode, lambda bits: decode(bits) | 1)
    return plain._replace(align=2, remainders=_THUMB, coding=coding)


def _flip_below_sign(value: Number) -> Number:
    """Thumb-2 stores bits 22 and 23 of a distance inverted, unless the distance is negative."""
    return value ^ (~value >> 24 & 1) * (3 << 22)


def _encode_call(value: Number) -> Number:
    """BL has bit 24 set. BLX has bit 28 set, and bit 24 tells which halfword it goes to."""
    return value ^ (~value & 1) << 1


def _each(function: Callable[[int], int]) -> Callable[[Any], Any]:
    """Lets a formula for one number take an array too. It is slow, so only rare types use it."""

    def apply(value: Any) -> Any:
        if isinstance(value, int):
            return function(value)
        results = value.copy()
        results[:] = list(map(function, value.tolist()))
        return results

    return apply


def _split(magnitude: int) -> tuple[int, int]:
    """The top eight bits that start at an even position, and that position."""
    shift = max(magnitude.bit_length() + 1 & ~1, 8) - 8
    return magnitude >> shift, shift


def _residue(value: int, groups: int) -> int:
    """What is left of a value's magnitude after so many ADD or SUB instructions."""
    magnitude = abs(signed(value, 32))
    for _ in range(groups):
        magnitude %= 1 << _split(magnitude)[1]
    return magnitude


def _offset(group: int, *runs: Bits, signs: tuple[int, int] = (1, 0)) -> Immediate:
    """A field that holds a magnitude. Above that is one of `signs`: to add it, or to subtract."""
    width = runs[-1].low + runs[-1].width - max(signs).bit_length()

    def encode(value: int) -> int:
        return _residue(value, group) % (1 << width) | signs[signed(value, 32) < 0] << width

    def decode(bits: int) -> int:
        return _directed(bits % (1 << width), bits >> width, signs)

    fits = _each(lambda value: _residue(value, group) >> width == 0)
    coding = Coding(_each(encode), _each(decode), fits)
    return Immediate(runs, width + 1, is_part=group > 0, coding=coding)


def _directed(magnitude: int, opcode: int, signs: tuple[int, int]) -> int:
    """Other sign bits make another instruction, which is read as a value that is never right."""
    return {signs[0]: magnitude, signs[1]: -magnitude}.get(opcode, 0x55555555)


def arithmetic(group: int, is_last: bool = True) -> Immediate:
    """ADD or SUB holds eight bits, rotated. Up to three in a row each take a *group* of a value."""
    signs = 0b10, 0b01

    def encode(value: int) -> int:
        bits, shift = _split(_residue(value, group))
        return bits | -shift // 2 % 16 << 8 | signs[signed(value, 32) < 0] << 12

    def decode(bits: int) -> int:
        return _directed(rotated(bits), bits >> 12, signs)

    fits = _each(lambda value: not _residue(value, group + 1))
    coding = Coding(_each(encode), _each(decode), fits)
    runs = Bits(0, 12, 0), Bits(12, 2, 22)
    return Immediate(runs, 8 * group + 9, is_part=group > 0 or not is_last, coding=coding)


def rotated(bits: int) -> int:
    """What the low twelve bits of an Arm instruction stand for."""
    return (bits & 0xFF) * 0x1_0000_0001 >> 2 * (bits >> 8 & 15) & 0xFFFFFFFF


def load(group: int) -> Immediate:
    return _offset(group, Bits(0, 12, 0), Bits(12, 1, 23))


def load_half(group: int) -> Immediate:
    return _offset(group, Bits(0, 4, 0), Bits(4, 4, 8), Bits(8, 1, 23))


def load_coprocessor(group: int) -> Immediate:
    return _offset(group, Bits(2, 8, 0), Bits(10, 1, 23))._replace(align=4)


def byte(number: int) -> Immediate:
    """For Thumb's MOVS and ADDS, which build an address where there is no MOVW."""
    return _plain(Bits(8 * number, 8, 0))._replace(is_part=True)


def _half(low: int, *runs: Bits) -> Immediate:
    return _plain(*(run._replace(low=run.low + low) for run in runs))._replace(is_part=True)


def with_sign(field: Immediate) -> Immediate:
    """MOVW and MOVT both store their addend as a signed number of sixteen bits."""
    return field._replace(runs=(*field.runs[:-1], field.runs[-1]._replace(is_signed=True)))


def wrapping(field: Immediate) -> Immediate:
    """An unsigned field stores the usual addend, -4, by wrapping round to its highest values."""
    return field._replace(coding=Coding(_same, lambda bits: (bits + 4) % (1 << field.width) - 4))


WORD = _plain(Bits(0, 32, 0))._replace(is_part=True)
PREL31 = _plain(Bits(0, 31, 0, is_signed=True))

BRANCH = _plain(Bits(2, 24, 0, is_signed=True))._replace(align=4)
CALL = Immediate(
    (Bits(0, 1, 28), Bits(1, 1, 24), *BRANCH.runs),
    BRANCH.width,
    align=4,
    remainders=_WORD_OR_THUMB,
    coding=Coding(_encode_call, _encode_call),
)
MOVW, MOVT = (_half(low, Bits(0, 12, 0), Bits(12, 4, 16)) for low in (0, 16))
MOV_FOR_BX = _plain(Bits(0, 24, 4))._replace(coding=Coding(*[lambda bits: bits ^ 0x1A0F00] * 2))
"""Holds zero if the instruction is `mov pc, Rm`, which is all that Armv4 has for `bx Rm`."""

# The distances of Thumb's branches, without their state.
DISTANCE_6 = _plain(Bits(1, 5, 3), Bits(6, 1, 9))
DISTANCE_8 = _plain(Bits(1, 8, 0, is_signed=True))
DISTANCE_11 = _plain(Bits(1, 11, 0, is_signed=True))
DISTANCE_19 = _plain(
    Bits(1, 11, 16), Bits(12, 6, 0), Bits(18, 1, 29), Bits(19, 1, 27), Bits(20, 1, 10, 0, True)
)
DISTANCE_22 = _plain(Bits(1, 11, 16), Bits(12, 11, 0, is_signed=True))
DISTANCE_24 = _plain(
    Bits(1, 11, 16), Bits(12, 10, 0), Bits(22, 1, 27), Bits(23, 1, 29), Bits(24, 1, 10, 0, True)
)._replace(coding=Coding(_flip_below_sign, _flip_below_sign))

JUMP6, JUMP8, JUMP11, JUMP19, JUMP24 = map(
    _with_thumb_bit, (DISTANCE_6, DISTANCE_8, DISTANCE_11, DISTANCE_19, DISTANCE_24)
)


def thumb_call(is_long: bool = True, may_exchange: bool = True) -> Immediate:
    """BL has bit 28 set, and BLX has it clear."""
    distance = DISTANCE_24 if is_long else DISTANCE_22
    if not may_exchange:
        return _with_thumb_bit(distance)
    runs = Bits(0, 1, 28), *distance.runs
    return distance._replace(runs=runs, align=4, remainders=_WORD_OR_THUMB)


_TWELVE = Bits(0, 8, 16), Bits(8, 3, 28), Bits(11, 1, 10)
THUMB_MOVW, THUMB_MOVT = (_half(low, *_TWELVE, Bits(12, 4, 0)) for low in (0, 16))
THUMB_ADR = _offset(0, *_TWELVE, Bits(12, 1, 5), Bits(13, 1, 7), signs=(0b00, 0b11))
THUMB_LOAD = _offset(0, Bits(0, 12, 16), Bits(12, 1, 7))
THUMB_SHORT_LOAD = _plain(Bits(2, 8, 0))._replace(align=4)
