"""The instructions of APX that linkers rewrite or write, which Capstone 5 does not know.

The REX2 prefix gives an ordinary instruction 32 registers. The EVEX prefix can also give it a
separate destination (ND), and keep it from changing the flags (NF). MOVRS is a load with a hint
for the cache, and is here because it has the same relocation types.
"""

from typing import NamedTuple

from linkmodel.arch.operations import (
    MEMORY,
    Clobber,
    Expression,
    Here,
    Load,
    Operation,
    Register,
    Stop,
    Sum,
    Use,
)

_REX2, _EVEX = 0xD5, 0x62
_MOVRS = b"\x0f\x38\x8b"
_ARITHMETIC = ("add", "or", "adc", "sbb", "and", "sub", "xor", "cmp")
_ORDERED = ("sbb", "sub", "cmp")

# By opcode: the name, and the operands in Intel's order. `r` and `m` are ModRM's two fields.
_FORMS = {
    **{number << 3 | 1: (name, "mr") for number, name in enumerate(_ARITHMETIC)},
    **{number << 3 | 3: (name, "rm") for number, name in enumerate(_ARITHMETIC)},
    0x69: ("imul", "rmi"),
    0x85: ("test", "mr"),
    0x8B: ("mov", "rm"),
    0x8D: ("lea", "rm"),
    0xAF: ("imul", "rm"),
}
# By opcode and ModRM's `reg` field.
_GROUPS = {
    **{(0x81, number): (name, "mi") for number, name in enumerate(_ARITHMETIC)},
    (0xC7, 0): ("mov", "mi"),
    (0xF7, 0): ("test", "mi"),
    (0xFF, 2): ("call", "m"),
    (0xFF, 4): ("jmp", "m"),
    (0xFF, 6): ("push", "m"),
}
_ND, _NF = 0x10, 0x04


class Parts(NamedTuple):
    size: int
    name: str
    operands: tuple[Expression, ...]
    width: int
    """The size of the operands, in bytes."""
    operations: tuple[Operation, ...] = ()
    """Empty if it does what the ordinary instruction of this name does."""


def take_apart(code: bytes, start: int) -> Parts | None:
    """Decodes from `start`, which is past any padding prefixes. None for an unknown form."""
    padded = code.ljust(start + 16, b"\0")
    first, payload = padded[start : start + 2]
    if first == _EVEX:
        found = _with_evex(padded, start)
    elif first == _REX2:
        is_plain = payload < 0x80 and padded[start + 2] != 0xAF  # That is IMUL only in map 1.
        found = _from_opcode(padded, start + 2, payload) if is_plain else None
    elif padded.startswith(_MOVRS, start):
        found = _from_opcode(padded, start + 2, 0)
    else:
        found = _from_opcode(padded, start + 3, first & 0xF)
    return found if found and found.size <= len(code) else None


def _from_opcode(code: bytes, at: int, payload: int) -> Parts | None:
    """`payload` has REX2's bits. From bit 6 down, they are R4, X4, B4, W, R3, X3 and B3."""
    opcode, modrm = code[at : at + 2]
    mode, reg, rm = modrm >> 6, modrm >> 3 & 7, modrm & 7
    form = _FORMS.get(opcode) or _GROUPS.get((opcode, reg))
    is_relative = (mode, rm) == (0, 5)
    if form is None or not (is_relative or mode == 3 or (mode == 2 and rm != 4)):
        return None
    name, order = form
    width = 8 if payload & 8 or opcode == 0xFF else 4
    immediate_at = at + (2 if mode == 3 else 6)
    size = immediate_at + (4 if "i" in order else 0)
    distance = int.from_bytes(code[at + 2 : at + 6], "little", signed=True)
    other: Expression = Register(rm | payload << 3 & 8 | payload & 0x10)
    if mode != 3:
        other = Load(Here(size + distance) if is_relative else Sum(other, distance))
    operands: dict[str, Expression] = {
        "r": Register(reg | payload << 1 & 8 | payload >> 2 & 0x10),
        "m": other,
        "i": int.from_bytes(code[immediate_at:size], "little", signed=width == 8),
    }
    return Parts(size, name, tuple(operands[letter] for letter in order), width)


def _with_evex(code: bytes, start: int) -> Parts | None:
    """Most bits of the three bytes after the EVEX prefix are stored inverted."""
    first, second, third = code[start + 1 : start + 4]
    high_bits = (~first & 0x10) << 2 | (first & 8) << 1
    found = _from_opcode(code, start + 4, high_bits | second >> 4 & 8 | ~first >> 5 & 7)
    if found is None or found.name in ("lea", "call", "jmp", "push"):
        return None
    extra = ~second >> 3 & 15 | (~third & 8) << 1
    if found.name in ("cmp", "test"):  # These have a condition, and flags for when it fails.
        return _computing(found, f"{second:x} {third:x}", None)
    is_load = code[start + 4] == 0x8B
    has_destination = bool(third & _ND) and code[start + 4] != 0x69
    is_valid = second & 7 == 4 and not third & 0xE3 and (has_destination or not extra)
    if not is_valid or (found.name == "mov" and (third != 8 or not is_load)):
        return found._replace(operations=(Stop(),))
    if is_load:
        return found
    destination = Register(extra) if has_destination else found.operands[0]
    if not isinstance(destination, Register):
        return found._replace(operations=(Clobber(MEMORY),))
    return _computing(found, f"{third & _NF}", destination.number)


def _computing(found: Parts, variant: str, destination: int | None) -> Parts:
    """Describes an operation on a register and one other value. A linker may change only that."""
    source, value = found.operands[-2:]
    name = found.name
    if isinstance(source, Load):
        source, value = value, source
        name += " reversed" if name in _ORDERED else ""
    use = Use(f"{name} {found.width} {source} {variant} {destination}", value, destination)
    return found._replace(operations=(use,))
