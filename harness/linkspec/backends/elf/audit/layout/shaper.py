"""The shapes that one output gives to sections that may shrink, and where such a section starts.

A site tells where a label is. How far that lies from the start of its section depends on what was
deleted before it, so the start is looked for: it is the one whose shape puts the label there.
"""

from collections.abc import Iterable, Iterator

from linkmodel.formats.elf.records import align_up
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.inputs.shapes import RelaxableSection, Shape
from linkspec.recover.pattern import Needle

Label = tuple[int, int]
"""An offset in the input, and its address in the output."""

_MOST_TRIALS = 4096


class Shaper:
    def __init__(self, memory: LoadedImage) -> None:
        self._memory = memory
        self._shapes: dict[tuple[RelaxableSection, int], Shape | None] = {}
        self._starts: dict[tuple[RelaxableSection, Label], int | None] = {}

    def at(self, relaxable: RelaxableSection, address: int) -> Shape | None:
        """None if the bytes there are not the section's."""
        key = relaxable, address
        if key not in self._shapes:
            stored = self._memory.read(address, len(relaxable.pattern.data))
            self._shapes[key] = relaxable.fit(stored, address)
        return self._shapes[key]

    def hits(
        self, relaxable: RelaxableSection, needle: Needle, first: int, last: int
    ) -> Iterator[int]:
        """The starts within these bounds from which a needle could lie where a copy of it does."""
        offset, text = needle
        spread = relaxable.spread(offset)
        for found in self._memory.find(
            text, first + offset - spread[-1], last + offset + len(text)
        ):
            yield from (at for gone in spread if first <= (at := found - offset + gone) <= last)

    def start(
        self, relaxable: RelaxableSection, align: int, label: Label, likely: int | None
    ) -> int:
        """A start that puts the label at its address, and `likely` if that does. If none does,
        the result is as far from `likely` as the label is from where it should be."""
        offset, address = label
        shape = None if likely is None else self.at(relaxable, likely)
        implied = address - (shape.moved(offset) if shape else offset)
        if shape and implied == likely:
            return implied
        if (relaxable, label) not in self._starts:
            self._starts[relaxable, label] = self._search(relaxable, align, label)
        found = self._starts[relaxable, label]
        return implied if found is None else found

    def _search(self, relaxable: RelaxableSection, align: int, label: Label) -> int | None:
        offset, address = label
        first, spread = address - offset, relaxable.spread(offset)
        starts: Iterable[int] = (first + gone for gone in spread)
        if len(spread) > 1 and relaxable.needles:
            starts = self.hits(relaxable, relaxable.needles[0], first, first + spread[-1])
        if len(spread) > _MOST_TRIALS:  # In long padding most starts fit, but few are aligned.
            aligned = range(align_up(first, align), first + spread[-1] + 1, align)
            starts = aligned if len(aligned) <= _MOST_TRIALS else starts
        found = [
            (shape.oddities, start % align, start)
            for start, _ in zip(starts, range(_MOST_TRIALS), strict=False)
            if (shape := self.at(relaxable, start)) and start + shape.moved(offset) == address
        ]
        return min(found)[-1] if found else None
