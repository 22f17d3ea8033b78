"""Checks the note and the three dynamic tags that `--android-memtag-mode` asks for."""

from linkmodel.formats.elf.notes import NoteKind
from linkmodel.formats.elf.records import WORD
from linkmodel.link.options.command import Command
from linkspec.backends.elf.audit.notes.found import OutputNotes
from linkspec.backends.elf.audit.ownership import checked
from linkspec.backends.elf.audit.segments.android import tagging_tags
from linkspec.backends.elf.audit.tally import Fault, Faults

_NOTE = NoteKind(b"Android\0", 4)
_MODES = {"async": 1, "sync": 2}
_HEAP, _STACK = 4, 8


def check_memory_tagging(command: Command, notes: OutputNotes) -> Faults:
    image, option = notes.image, f"--android-memtag-mode={command.memory_tagging}"
    if not (tags := tagging_tags(command, image)):
        return
    wanted = _MODES[command.memory_tagging]
    wanted |= (_HEAP if command.tag_heap else 0) | (_STACK if command.tag_stack else 0)
    found = (note for note in notes.reached.values() if note.kind == _NOTE)
    if note := next((note for note in found if note.contents == WORD.pack(wanted)), None):
        notes.explained.add(note.start)
        yield checked(note.start, note.end - note.start, in_file=True)
    else:
        yield Fault("structure.options", "tagging", f"no note holds {wanted:#x}, despite {option}")
    for tag, value in tags.items():
        if image.dynamic and image.tags.get(tag, 0) != value:
            message = f"the dynamic tag {tag:#x} is not {value:d}, despite {option}"
            yield Fault("structure.options", "tagging", message)
