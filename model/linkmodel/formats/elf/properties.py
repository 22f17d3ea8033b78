"""GNU properties: a note in which a file says what its code supports, and what it needs.

The range in which a property's type lies tells a linker how to merge the values of its inputs.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum, auto
from struct import Struct
from typing import NamedTuple

from linkmodel.formats.elf.abi import EM, PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.notes import PROPERTIES, Note, notes_in
from linkmodel.formats.elf.records import align_up
from linkmodel.formats.errors import FormatError

PROPERTY_SECTION = ".note.gnu.property"
STACK_SIZE, NO_COPY_ON_PROTECTED = 1, 2
X86_ISA_1_NEEDED = 0xC0008002
X86_ISA_1_BASELINE = 1
AARCH64_PAUTH = 0xC0000001
"""Two words, a platform and a version, that say how the code signs its pointers."""

_HEADER = Struct("<II")


class Merge(Enum):
    AND = auto()
    """A bit may be set only if every object sets it."""
    OR = auto()
    """A bit is set if any object sets it."""
    OR_AND = auto()
    """As OR, but the property is left out unless every object has it."""
    LARGEST = auto()
    SAME = auto()
    """The objects that have it must agree on its value."""


class Features(NamedTuple):
    """A CPU's FEATURE_1_AND: the protections that the loader may turn on for the file."""

    type: int
    names: tuple[str, ...]
    """The name of each bit, lowest first."""
    landing_pads: int
    """The bits under which an indirect branch must land on a marking instruction."""

    def bit(self, name: str) -> int:
        return 1 << self.names.index(name) if name in self.names else 0


_X86_FEATURES = Features(0xC0000002, ("IBT", "SHSTK", "LAM_U48", "LAM_U57"), 0b1)
FEATURES: Mapping[int, Features] = {
    EM.X86_64: _X86_FEATURES,
    EM.I386: _X86_FEATURES,
    EM.AARCH64: Features(0xC0000000, ("BTI", "PAC", "GCS"), 0b1),
    EM.ARM: Features(0xC0000000, (), 0),
    EM.RISCV: Features(0xC0000000, ("CFI_LP_UNLABELED", "CFI_SS", "CFI_LP_FUNC_SIG"), 0b101),
}

# The first and the last type of each range.
_OF_ANY_CPU = (
    (STACK_SIZE, STACK_SIZE, Merge.LARGEST),
    (NO_COPY_ON_PROTECTED, NO_COPY_ON_PROTECTED, Merge.OR),
    (0xB0000000, 0xB0007FFF, Merge.AND),
    (0xB0008000, 0xB000FFFF, Merge.OR),
)
_OF_X86 = (
    (0xC0000000, 0xC0000000, Merge.OR_AND),
    (0xC0000001, 0xC0000001, Merge.OR),
    (0xC0000002, 0xC0007FFF, Merge.AND),
    (0xC0008000, 0xC000FFFF, Merge.OR),
    (0xC0010000, 0xC0017FFF, Merge.OR_AND),
)


def is_x86(machine: int) -> bool:
    return FEATURES.get(machine) is _X86_FEATURES


def merge_rule(machine: int, kind: int) -> Merge | None:
    """None for a type that the model does not know."""
    if machine in FEATURES and kind == FEATURES[machine].type:
        return Merge.AND
    if (machine, kind) == (EM.AARCH64, AARCH64_PAUTH):
        return Merge.SAME
    ranges = _OF_ANY_CPU + _OF_X86 if is_x86(machine) else _OF_ANY_CPU
    return next((rule for first, last, rule in ranges if first <= kind <= last), None)


def _value_size(machine: int, kind: int, word_size: int) -> int:
    if merge_rule(machine, kind) is Merge.SAME:
        return 2 * word_size
    return {STACK_SIZE: word_size, NO_COPY_ON_PROTECTED: 0}.get(kind, 4)


def read_properties(note: Note, machine: int, word_size: int) -> Iterator[tuple[int, int]]:
    """The note's types and values, in order. A property with no data has the value 1."""
    contents, at = note.contents, 0
    while at < len(contents):
        if at + _HEADER.size > len(contents):
            raise FormatError("the note ends inside the header of a property")
        kind, size = _HEADER.unpack_from(contents, at)
        start = at + _HEADER.size
        at = start + align_up(size, word_size)
        is_misread = merge_rule(machine, kind) and size != _value_size(machine, kind, word_size)
        if is_misread or at > len(contents):
            raise FormatError(f"property {kind:#x} cannot have {size} bytes")
        yield kind, int.from_bytes(contents[start : start + size], "little") if size else 1


def properties_of(notes: Iterable[Note], machine: int, word_size: int) -> dict[int, int]:
    """The properties of one file. If it has several notes, their bits are combined."""
    found: dict[int, int] = {}
    for note in (note for note in notes if note.kind == PROPERTIES):
        for kind, value in read_properties(note, machine, word_size):
            earlier = found.get(kind, 0)
            found[kind] = max(earlier, value) if kind == STACK_SIZE else earlier | value
    return found


def pack_properties(properties: Mapping[int, int], machine: int, word_size: int) -> bytes:
    """The contents of the note. Linux requires the types to ascend."""
    packed = b""
    for kind, value in sorted(properties.items()):
        size = _value_size(machine, kind, word_size)
        packed += _HEADER.pack(kind, size)
        if size:
            packed += value.to_bytes(align_up(size, word_size), "little")
    return packed


def claimed_properties(image: Image) -> dict[int, int]:
    """What a linked file's note says. A damaged note claims nothing."""
    segments = (s for s in image.segments if s.type in (PT.GNU_PROPERTY, PT.NOTE))
    notes = (note for segment in segments for note in notes_in(image, segment))
    with suppress(FormatError):
        return properties_of(notes, image.header.machine, image.elf.addr.size)
    return {}


def claims_landing_pads(image: Image) -> bool:
    """Whether the file claims IBT, BTI or RISC-V's landing pads."""
    features = FEATURES.get(image.header.machine)
    if features is None:
        return False
    return bool(claimed_properties(image).get(features.type, 0) & features.landing_pads)
