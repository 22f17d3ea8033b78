"""Checks that the output's GNU properties claim nothing false, and keep what the objects need.

Linux and the loaders act on these properties. A false claim of IBT or BTI kills the program at its
first indirect branch, and an ISA level that is too high stops it from starting.
"""

from collections.abc import Mapping
from itertools import pairwise

from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.notes import PROPERTIES, Note
from linkmodel.formats.elf.properties import (
    FEATURES,
    PROPERTY_SECTION,
    STACK_SIZE,
    X86_ISA_1_BASELINE,
    X86_ISA_1_NEEDED,
    Merge,
    is_x86,
    merge_rule,
    properties_of,
    read_properties,
)
from linkmodel.formats.errors import FormatError
from linkmodel.link.inputs.blob import is_blob
from linkmodel.link.plan import Plan
from linkmodel.link.properties import first_without
from linkspec.backends.elf.audit.notes.found import OutputNotes, notes_of_object
from linkspec.backends.elf.audit.ownership import checked
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.segments.program_headers import is_loaded
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_RULE = "structure.properties"


def check_properties(link: Expected, notes: OutputNotes) -> Faults:
    image, plan = notes.image, link.plan
    found, segment = notes.of_kind(PROPERTIES), image.segment(PT.GNU_PROPERTY)
    match = plan.script.tables.get(PROPERTY_SECTION) if plan else None
    is_moved = bool(match and match.output.name != PROPERTY_SECTION)
    if not found and (segment or is_moved):
        holders = [segment] if segment else image.loads
        found = [note for holder in holders for note in notes.search(PROPERTIES, holder)]
    if segment and not found:
        yield Fault(_RULE, "segment", "PT_GNU_PROPERTY holds no note of GNU properties")
    notes.explained.update(note.start for note in found)
    if plan and plan.properties.unknown:
        yield from _unknown(plan)
        return
    yield from (checked(note.start, note.end - note.start, in_file=True) for note in found)
    if len(found) > 1:
        message = f"there are {len(found)} notes of GNU properties, which should be merged into one"
        yield Fault(_RULE, "form", message)
        return
    machine, word_size = image.header.machine, image.elf.addr.size
    try:
        listed = list(read_properties(found[0], machine, word_size)) if found else []
    except FormatError as error:
        yield Fault(_RULE, "form", f"the note of GNU properties is damaged: {error}")
        return
    for (first, _), (second, _) in pairwise(listed):
        if first >= second:
            yield Fault(_RULE, "form", f"property {second:#x} comes after property {first:#x}")
    claimed = dict(listed)
    if found and (segment or not is_moved):
        yield from _check_segments(notes, found[0], claimed, is_moved)
    if plan:
        yield from _check_false_claims(plan, claimed)
        if not (match and match.output.discards):
            yield from _check_losses(plan, claimed)


def check_partial_properties(plan: Plan, output: ElfFile) -> Faults:
    """Check the properties under `-r`. A later link combines the bits of all the output's notes."""
    if plan.properties.unknown:
        yield from _unknown(plan)
        return
    word_size = plan.arch.word_size
    notes = notes_of_object(output, PROPERTY_SECTION, PROPERTIES, word_size)
    yield from (checked(note.start, note.end - note.start, in_file=True) for note in notes)
    try:
        claimed = properties_of(notes, plan.arch.machine, word_size)
    except FormatError as error:
        yield Fault(_RULE, "form", f"the note of GNU properties is damaged: {error}")
        return
    yield from _check_false_claims(plan, claimed)
    if not plan.script.source.has_sections:
        yield from _check_losses(plan, claimed)


def _unknown(plan: Plan) -> Faults:
    """Leave the properties unchecked if an input has one that the model does not know.

    GNU ld ignores all of an object's properties if it does not know one of them."""
    for what in plan.properties.unknown:
        yield Reason(Code.UNCHECKED_INPUT, f"beyond the model: {what}", what)


def _check_segments(
    notes: OutputNotes, note: Note, claimed: Mapping[int, int], is_moved: bool
) -> Faults:
    """Check the segments through which the properties are found.

    Linux reads PT_GNU_PROPERTY from the file, and glibc reads it from memory. On x86, glibc reads
    PT_NOTE instead. It ignores either segment unless its p_align is the size of a word."""
    image = notes.image
    segment, word_size = image.segment(PT.GNU_PROPERTY), image.elf.addr.size
    size, holder = note.end - note.start, notes.segment_of(note.start)
    if not is_moved and (holder is None or holder.align != word_size):
        message = f"no PT_NOTE with p_align {word_size} holds the note of GNU properties"
        yield Fault(_RULE, "segment", message)
    if segment is None:
        features = FEATURES.get(image.header.machine)
        claims_feature = features and claimed.get(features.type)
        fault = Fault(_RULE, "no-segment", "there are GNU properties, but no PT_GNU_PROPERTY")
        yield fault.exempt("property-segment-omitted", when=not claims_feature)
    elif (segment.offset, segment.filesz, segment.memsz) != (note.start, size, size):
        message = "PT_GNU_PROPERTY does not cover just the note of GNU properties"
        details = (f"that has {size} bytes at offset {note.start:#x}",)
        yield Fault(_RULE, "segment", message, details)
    elif not is_loaded(image, segment):
        message = f"PT_GNU_PROPERTY at {segment.vaddr:#x} is not loaded from its offset"
        yield Fault(_RULE, "segment", message)
    elif segment.align != word_size:
        message = f"PT_GNU_PROPERTY has p_align {segment.align:#x}, not {word_size}"
        yield Fault(_RULE, "segment", message)


def _describe(machine: int, kind: int, bits: int) -> str:
    features = FEATURES[machine]
    if kind == features.type and not bits >> len(features.names):
        return " and ".join(name for name in features.names if bits & features.bit(name))
    if kind == X86_ISA_1_NEEDED and is_x86(machine):
        return f"a need for the x86 ISA level bits {bits:#x}"
    if kind == STACK_SIZE:
        return f"a stack size of {bits:#x}"
    return f"the bits {bits:#x} of property {kind:#x}"


def _beyond(machine: int, kind: int, value: int, other: int) -> int:
    """Return what `value` claims and `other` does not. The x86 baseline level never counts."""
    if kind == STACK_SIZE:
        return value if value > other else 0
    if kind == X86_ISA_1_NEEDED and is_x86(machine):
        other |= X86_ISA_1_BASELINE
    return value & ~other


def _check_false_claims(plan: Plan, claimed: Mapping[int, int]) -> Faults:
    machine, properties = plan.arch.machine, plan.properties
    for kind, value in claimed.items():
        rule, allowed = merge_rule(machine, kind), properties.merged.get(kind, 0)
        if kind == FEATURES[machine].type and plan.command.requested("z:pac-plt"):
            allowed |= FEATURES[machine].bit("PAC")  # lld sets it for this option.
        if kind == STACK_SIZE:  # GNU ld raises it to that of -z stack-size.
            allowed = max(allowed, plan.command.stack_size or 0)
        if rule is None:
            message = f"the output has the GNU property {kind:#x}, which the model does not know"
            yield Reason(Code.UNCHECKED_TABLE, message, PROPERTY_SECTION)
        elif extra := _beyond(machine, kind, value, allowed):
            who = "not every object has" if rule in (Merge.AND, Merge.OR_AND) else "no object has"
            message = f"the output claims {_describe(machine, kind, extra)}, which {who}"
            counted = [file for file in plan.objects if not is_blob(file)]
            file = first_without(plan.arch, counted, kind, extra)
            if rule is Merge.AND and not file and len(counted) < len(plan.objects):
                continue  # A file of `-b binary` has no code, so a linker need not count it.
            details = (f"{file.name} lacks it",) if file and rule is Merge.AND else ()
            yield Fault(_RULE, "false", message, details)


def _check_losses(plan: Plan, claimed: Mapping[int, int]) -> Faults:
    machine, properties = plan.arch.machine, plan.properties
    for kind, value in properties.merged.items():
        lost = _beyond(machine, kind, value, claimed.get(kind, 0))
        if not lost:
            continue
        message = f"the output does not claim {_describe(machine, kind, lost)}"
        if asked := lost & properties.asked.get(kind, 0):
            message = f"the output does not claim {_describe(machine, kind, asked)}"
            yield Fault(_RULE, "asked", f"{message}, though an option asks for that")
        elif merge_rule(machine, kind) is Merge.AND:
            # The ABIs set only an upper bound, as the linker's own code may lack the feature.
            yield Reason(Code.NOTE, f"{message}, though every object does", PROPERTY_SECTION)
        else:
            fault = Fault(_RULE, "lost", f"{message}, though an object does")
            yield fault.exempt("needed-property-dropped", when=kind not in claimed)
