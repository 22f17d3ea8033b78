"""Finds the notes of an output, through its program headers or, in an object, its sections."""

from collections.abc import Iterator

from linkmodel.formats.elf.abi import PT, SHT
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.notes import NOTE_HEADER, Note, NoteKind, notes_in, read_notes
from linkmodel.formats.elf.records import WORD, Segment


def notes_of_object(output: ElfFile, name: str, kind: NoteKind, align: int) -> list[Note]:
    """Return the notes of one kind in the sections of one name, with their offsets in the file."""
    return [
        note._replace(start=section.offset + note.start, end=section.offset + note.end)
        for section in output.sections
        if section.name == name and section.type == SHT.NOTE
        for note in read_notes(section.data, 0, section.size, align)
        if note.kind == kind
    ]


class OutputNotes:
    def __init__(self, image: Image) -> None:
        self.image = image
        self.segments = list(dict.fromkeys(s for s in image.segments if s.type == PT.NOTE))
        self.reached = {note.start: note for s in self.segments for note in notes_in(image, s)}
        """The notes that a reader finds, by file offset. Wrong padding hides the later ones."""
        self.explained: set[int] = set()
        """The offsets of the notes for which a check has found a reason."""

    def segment_of(self, offset: int) -> Segment | None:
        return next((s for s in self.segments if 0 <= offset - s.offset < s.filesz), None)

    def occurrences(self, needle: bytes, start: int, end: int) -> Iterator[int]:
        while (start := self.image.data.find(needle, start, end)) >= 0:
            yield start
            start += len(needle)

    def of_kind(self, kind: NoteKind) -> list[Note]:
        """Return the notes of this kind that a reader finds or, if there are none, the hidden
        ones."""
        if reached := [note for note in self.reached.values() if note.kind == kind]:
            return reached
        hidden = (note for segment in self.segments for note in self.search(kind, segment))
        return list(dict.fromkeys(hidden))  # Segments may overlap.

    def search(self, kind: NoteKind, segment: Segment) -> Iterator[Note]:
        """Find notes of a kind by their bytes, anywhere in the segment. Its name must have 4
        bytes."""
        first, end = segment.offset + NOTE_HEADER.size - WORD.size, segment.offset + segment.filesz
        for at in self.occurrences(WORD.pack(kind.type) + kind.name, first, end):
            note = next(read_notes(self.image.data, at - 2 * WORD.size, end, WORD.size), None)
            if note and note.kind == kind:
                yield note
