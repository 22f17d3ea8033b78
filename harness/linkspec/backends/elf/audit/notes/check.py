"""Checks that each input note reaches the output, and that each output note has a reason."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.notes import (
    ABI_TAG,
    BUILD_ID,
    NOTE_HEADER,
    PACKAGE,
    Note,
    note_alignment,
    read_notes,
)
from linkmodel.formats.elf.properties import PROPERTY_SECTION
from linkmodel.formats.elf.records import WORD, align_up, decode_name
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.notes.found import OutputNotes, notes_of_object
from linkspec.backends.elf.audit.notes.properties import check_properties
from linkspec.backends.elf.audit.ownership import Freedom, checked, free, unexplained
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.segments.program_headers import is_loaded, why_unloaded
from linkspec.backends.elf.audit.tally import Fault, Faults, summarise
from linkspec.results import Code, Observations, Reason

_RULE, _OPTIONS = "structure.notes", "structure.options"
_BUILD_ID_SIZES = {"md5": 16, "uuid": 16, "sha1": 20, "sha256": 32}
_SHORTEST_BUILD_ID = 8
_BUILD_ID_SECTION = ".note.gnu.build-id"


class _InputNote(NamedTuple):
    section: Section
    note: Note
    fixed: bytes
    """The note's bytes, up to the first one that a relocation changes."""


def check_notes(link: Expected, image: Image) -> Observations:
    """The image must come from `load_output`. No layout is needed, and the plan is optional."""
    return summarise(link.excuse(_check(link, image)))


def _check(link: Expected, image: Image) -> Faults:
    notes, plan = OutputNotes(image), link.plan
    yield from _check_segments(notes)
    sections = _note_sections(plan) if plan else []
    if plan and sections:
        yield from _check_inputs(plan, notes, sections)
    yield from _check_build_id(link.command, notes)
    yield from _check_package(link.command, notes)
    if link.command.memory_tagging != "none":
        from linkspec.backends.elf.audit.notes.memory_tagging import check_memory_tagging

        yield from check_memory_tagging(link.command, notes)
    yield from check_properties(link, notes)
    if plan is None:
        return
    # The linker is to blame for notes that a reader cannot reach only if the input notes were well
    # formed, and no script placed them.
    if plan.script.source.has_sections or not all(map(_is_well_formed, sections)):
        return
    hidden = sorted(notes.explained - notes.reached.keys())
    for offset in hidden:
        yield from _report_hidden(notes, offset)
    others = (note for at, note in notes.reached.items() if at not in notes.explained)
    if not hidden and (note := next((n for n in others if n.kind.name or n.contents), None)):
        why = f"no input or option accounts for {_describe(note)}"
        yield from unexplained(why, note.start, note.end - note.start, in_file=True)


def _describe(note: Note) -> str:
    owner = decode_name(note.kind.name.partition(b"\0")[0][:32])
    return f"the note of owner {owner!r} and type {note.kind.type:#x}"


def _check_segments(notes: OutputNotes) -> Faults:
    """Check that PT_NOTE is the same in the file, where tools read it, and in memory, for glibc."""
    image = notes.image
    for segment in (segment for segment in notes.segments if segment.memsz):
        name = f"PT_NOTE at {segment.vaddr:#x}"
        if segment.memsz != segment.filesz:
            message = f"{name} has p_memsz {segment.memsz:#x}, but p_filesz {segment.filesz:#x}"
            yield Fault(_RULE, "segment", message)
        elif not is_loaded(image, segment):
            message = f"{name} is not loaded from its offset {segment.offset:#x}"
            yield Fault(_RULE, "segment", message, (why_unloaded(image, segment),))
        elif (load := image.load_at(segment.vaddr)) and not load.permissions:
            yield Fault(_RULE, "segment", f"{name} lies in a segment that cannot be read")


def _note_sections(plan: Plan) -> list[Section]:
    """Return the inputs' note sections, including dead ones, which a linker may keep."""
    inputs = plan.inputs
    sections = inputs.listed((inputs.sections.type == SHT.NOTE.value).nonzero()[0])
    return [s for s in sections if s.is_loaded and s.size and s.name != PROPERTY_SECTION]


def _input_notes(section: Section) -> Iterator[_InputNote]:
    """Yield a section's notes. It stops at a damaged one, or one with a relocation in its
    header."""
    data, sites = section.data, [relocation.offset for relocation in section.relocations]
    for note in read_notes(data, 0, len(data), note_alignment(section.align)):
        end = min((site for site in sites if note.start <= site < note.end), default=note.end)
        if end < note.start + NOTE_HEADER.size:
            return
        yield _InputNote(section, note, data[note.start : end])


def _is_well_formed(section: Section) -> bool:
    end = max((each.note.end for each in _input_notes(section)), default=0)
    return section.align <= 8 and align_up(end, note_alignment(section.align)) == section.size


def _check_inputs(plan: Plan, notes: OutputNotes, sections: list[Section]) -> Faults:
    data = notes.image.data
    reached: dict[bytes, list[int]] = {}
    for note in notes.reached.values():
        reached.setdefault(data[note.start : note.end], []).append(note.start)
    # The output needs only one of several equal notes. Sort so that a live one is the one kept.
    ordered = sorted(sections, key=plan.live.__contains__)
    distinct = {each.fixed: each for section in ordered for each in _input_notes(section)}
    for section, note, fixed in distinct.values():
        offsets = reached.get(fixed) or [
            offset
            for segment in notes.segments
            for offset in notes.occurrences(fixed, segment.offset, segment.offset + segment.filesz)
        ]
        notes.explained.update(offsets)
        yield from (checked(offset, len(fixed), in_file=True) for offset in offsets)
        if offsets or section not in plan.live or plan.script.is_noload(section):
            continue
        what = f"{_describe(note)} in {section}"
        if fixed not in data:
            yield Fault(_RULE, "lost", f"{what} is not in the output")
        elif not plan.script.source.has_sections:  # A script may put it among other data.
            yield Fault(_RULE, "outside", f"{what} is in the file, but no PT_NOTE holds it")


def _report_hidden(notes: OutputNotes, offset: int) -> Faults:
    """Report a note that is in a PT_NOTE segment, but that wrong padding hides from a reader."""
    data, segment = notes.image.data, notes.segment_of(offset)
    note = next(read_notes(data, offset, len(data), 4), None)
    if note and segment:
        align = note_alignment(segment.align)
        message = f"a reader of PT_NOTE at {segment.vaddr:#x} does not find {_describe(note)}"
        details = (f"the notes before it are not padded to {align} bytes, as p_align says",)
        is_usual = align == 8 and note.kind in (ABI_TAG, BUILD_ID)
        yield Fault(_RULE, "hidden", message, details).exempt("notes-of-mixed-alignment", is_usual)


def _check_build_id(command: Command, notes: OutputNotes) -> Faults:
    style, found = command.build_id, notes.of_kind(BUILD_ID)
    # A linker may keep the build id of an input too.
    own = [note for note in found if note.start not in notes.explained] or found
    if not own:
        if style:
            yield Fault(_OPTIONS, "build-id", "no PT_NOTE holds a build id, despite --build-id")
        return
    note = own[0]
    is_unasked = style is None and note.start not in notes.explained
    if is_unasked and ("--build-id=none",) in command.options:
        yield Fault(_RULE, "build-id", "there is a build id, despite --build-id=none")
    notes.explained.add(note.start)
    yield from _check_identity(style, note)


def check_partial_build_id(plan: Plan, output: ElfFile) -> Faults:
    """Check the build id under `-r`, where a linker may write none, or keep an input's as well."""
    notes = notes_of_object(output, _BUILD_ID_SECTION, BUILD_ID, WORD.size)
    if not notes:
        return
    given = {each.note.contents for s in _note_sections(plan) for each in _input_notes(s)}
    for note in notes:
        if note.contents in given:
            yield checked(note.start, note.end - note.start, in_file=True)
    own = next((note for note in notes if note.contents not in given), None)
    if own and plan.command.build_id:
        yield from _check_identity(plan.command.build_id, own)


def _check_identity(style: str | None, note: Note) -> Faults:
    identity = note.contents
    if style and style[:2].lower() == "0x":
        if identity.hex() != re.sub("[-:]", "", style[2:].lower()):
            yield Fault(_OPTIONS, "build-id", f"the build id is 0x{identity.hex()}, not {style}")
    elif style:
        size = _BUILD_ID_SIZES.get(style)
        if len(identity) != (size or max(len(identity), _SHORTEST_BUILD_ID)):
            wanted = f"{size}, as {style} gives" if size else f"at least {_SHORTEST_BUILD_ID}"
            yield Fault(_RULE, "build-id", f"the build id has {len(identity)} bytes, not {wanted}")
        elif not any(identity):
            yield Fault(_RULE, "build-id", "the build id is all zeros")
    yield checked(note.start, note.end - note.start, in_file=True)
    if not (style and style[:2].lower() == "0x"):
        yield free(Freedom.BUILD_ID, note.end - len(identity), len(identity), in_file=True)


def _check_package(command: Command, notes: OutputNotes) -> Faults:
    wanted = command.package_metadata
    if not wanted:
        return
    found = notes.of_kind(PACKAGE)
    own = [note for note in found if note.start not in notes.explained] or found
    if not own and not _is_json(wanted):  # GNU ld warns of it, and writes no note.
        yield Reason(Code.UNCHECKED_OPTION, "the package's metadata is not JSON", wanted)
        return
    if not own:
        message = "no PT_NOTE holds the package's metadata, despite --package-metadata"
        yield Fault(_OPTIONS, "package", message)
        return
    note, text = own[0], decode_name(own[0].contents.rstrip(b"\0"))
    if "%" in wanted and text == _decoded(wanted):  # Only newer linkers decode it.
        wanted = text
    if text != wanted or not note.contents.endswith(b"\0"):
        message = f"the package's metadata is {note.contents!r}, not {wanted} and a zero byte"
        yield Fault(_OPTIONS, "package", message)
    notes.explained.add(note.start)
    yield checked(note.start, note.end - note.start, in_file=True)


def _is_json(text: str) -> bool:
    import json

    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _decoded(metadata: str) -> str:
    """Decode escapes such as `%2c` and `%[comma]`. A compiler driver would split at a real
    comma."""
    from urllib.parse import unquote

    names = {"comma": ",", "lbrace": "{", "quot": '"', "rbrace": "}", "space": " "}
    for name, character in names.items():
        metadata = metadata.replace(f"%[{name}]", character)
    return unquote(metadata, errors="surrogateescape")
