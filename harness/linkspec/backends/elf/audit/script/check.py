"""Runs the checks of an output against its linker script."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import DT, SHF
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.init_arrays import init_sections
from linkmodel.link.script.layout_provider import Outcome
from linkmodel.link.script.ranges import low
from linkspec.backends.elf.audit.contents.members import free_places
from linkspec.backends.elf.audit.inputs.pieces import Role
from linkspec.backends.elf.audit.layout.losing_definitions import LosingDefinitions
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.search import TooCostly
from linkspec.backends.elf.audit.layout.solver import TELLING_BYTES
from linkspec.backends.elf.audit.offsets.search import Search
from linkspec.backends.elf.audit.ownership import Explainer
from linkspec.backends.elf.audit.script import segments
from linkspec.backends.elf.audit.script.gaps import explain_gaps
from linkspec.backends.elf.audit.script.observed import GuidedImage, ObservedImage, ObservedObject
from linkspec.backends.elf.audit.script.statements import ScriptWalk, listed
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason


def follow_script(recovery: Recovery) -> None:
    """Help to recover the layout, by placing the inputs at the addresses that the script
    implies."""
    ScriptWalk(GuidedImage(recovery, ()))


class ScriptCheck:
    def __init__(self, losers: LosingDefinitions, unwind_index: range) -> None:
        image = losers.solver.memory.image
        self._losers = losers
        self._observed = ObservedImage(losers.recovery, read_image(image.name, image.data).segments)
        self._observed.unwind_index = unwind_index
        self._walk = ScriptWalk(self._observed)

    def check(self) -> Faults:
        observed, outcome = self._observed, self._walk.outcome
        yield from self._walk.check()
        yield from segments.check_writable_code(observed)
        yield from _check_default_entry(observed)
        yield from segments.check_declared(observed, outcome)
        if not outcome.sections:
            return
        yield from _check_scattered(observed)
        yield from _check_noload(observed, outcome)
        yield from _check_bounds(observed, outcome)
        yield from segments.check_flashed_image(observed)
        yield from segments.check_data_segment(observed, outcome)
        yield from _check_discarded(self._losers)
        yield from _note_uncopied(observed, outcome)
        if not observed.has_headers:
            message = "script: without section headers, the output sections' names are unchecked"
            yield Reason(Code.NOTE, message)

    def with_gaps(self, others: Explainer) -> Explainer:
        """Extend an explainer of unowned bytes to the gaps that the script fills."""
        return partial(explain_gaps, self._observed, self._walk.comparison.fills, others)


def check_partial_script(plan: Plan, output: ElfFile, search: Search) -> Faults:
    """Check an output of `-r` against its script."""
    placed = [section for section in search.firm if section in plan.script.homes]
    for fault in ScriptWalk(ObservedObject(plan, output, search.firm)).check():
        yield search.blame(fault, *placed) if isinstance(fault, Fault) else fault
    for section in plan.script.discarded:
        if section.size and (proof := _proof_in_headers(plan, output.sections, section)):
            yield Fault("script.discard", "kept", f"{section} was not discarded: {proof}")


def _check_default_entry(observed: ObservedImage) -> Faults:
    """Check that a program without an entry symbol starts at `.text`, as with GNU ld."""
    plan, entry = observed.plan, observed.solver.memory.image.header.entry
    is_default = plan.command.entry_name == "start" and not (plan.entry or plan.command.entry)
    if not is_default or plan.command.is_flat:
        return
    for text in observed.named[".text"][:1]:
        if entry != text.address:
            message = f"the entry point is {entry:#x}, and .text starts at {text.address:#x}"
            yield Fault("script.entry", "text", message)


def _check_scattered(observed: ObservedImage) -> Faults:
    """Check that merged entries and unwind records lie in the output section that matched them."""
    homes, solver = observed.plan.script.homes, observed.solver
    for piece, place in list(solver.places.items()):
        is_scattered = piece.role in (Role.ENTRY, Role.FRAME) and solver.is_certain(piece)
        if not (is_scattered and piece.size and piece.section and piece.section in homes):
            continue
        home = homes[piece.section]
        outputs = observed.plan.script.spills.get(piece.section, [home])
        headers = list(filter(None, map(observed.header, outputs)))
        if headers and not any(0 <= place - h.address <= h.size - piece.size for h in headers):
            message = f"{home.where}: {piece} is at {place:#x}, outside {home.name}"
            yield Fault("script.placement", "script", message)


def _note_uncopied(observed: ObservedImage, outcome: Outcome) -> Faults:
    """Warn of writable orphans in firmware. Start-up code copies and clears only what lies between
    the script's symbols."""
    described = set(map(observed.header, outcome.sections))
    is_copied = any(o.load_region or o.load_address is not None for o in outcome.sections)
    orphans = (header for header in observed.sections if header not in described)
    variables = [h.name for h in orphans if h.size and h.is_loaded and h.flags & SHF.WRITE]
    if is_copied and observed.plan.is_bare_metal:
        yield from listed(Code.NOTE, "orphans that start-up code may not set up", variables)


def _check_noload(observed: ObservedImage, outcome: Outcome) -> Faults:
    script, memory = observed.plan.script, observed.solver.memory
    for output, (start, size, *_) in outcome.sections.items():
        is_known = output.kind == "noload" and isinstance(start, int) and isinstance(size, int)
        loaded = memory.stored(low(start), low(size)) if is_known and size else None
        if not loaded:
            continue
        for member in script.members(output):
            text = member.data.strip(b"\0") if isinstance(member, Section) else b""
            if text and text in loaded:
                yield Fault("script.noload", "script", f"{output.where}: {member} is loaded")


def _check_bounds(observed: ObservedImage, outcome: Outcome) -> Faults:
    """Check that `__start_x`, `__stop_x` and DT_INIT_ARRAY and its like span whole output
    sections."""
    plan, image = observed.plan, observed.solver.memory.image
    for output, (start, size, *_) in outcome.sections.items():
        name = output.name
        if (
            not (isinstance(start, int) and isinstance(size, int) and size)
            or observed.named[name][1:]
        ):
            continue
        for bound, wanted in ((f"__start_{name}", start), (f"__stop_{name}", start + size)):
            found = observed.place_of(observed.inventory.names.get(bound))
            if found not in (None, wanted):
                yield Fault("layout.start-stop", name, f"{bound} is {found:#x}, not {wanted:#x}")
        for array in ("preinit", "init", "fini"):
            if image.dynamic and name == f".{array}_array" and init_sections(plan, array):
                tags = DT[f"{array.upper()}_ARRAY"], DT[f"{array.upper()}_ARRAYSZ"]
                if tuple(map(image.tags.get, tags)) != (start, size):
                    message = f"DT_{tags[0].name} and its size do not describe {name}"
                    yield Fault("layout.init-order", name, message)


def _check_discarded(losers: LosingDefinitions) -> Faults:
    """Check that the sections in `/DISCARD/` are not in the output."""
    plan, unseen = losers.plan, []
    losers.recovery.finder.refresh()
    for file in plan.objects:
        for section in (s for s in file.sections if s in plan.script.discarded and s.size):
            symbols = (s for s in file.symbols if s.name and file.section_of(s) is section)
            if proof := _proof_of_presence(losers, section):
                yield Fault("script.discard", "kept", f"{section} was not discarded: {proof}")
            elif losers.recovery.hints.file is None and any(symbols):
                unseen.append(str(section))
    why = "discarded sections whose absence cannot be confirmed without a symbol table"
    yield from listed(Code.UNCHECKED_SCRIPT, why, unseen)


def _proof_in_headers(plan: Plan, headers: Iterable[Section], section: Section) -> str | None:
    # A linker may write a `.comment` or an `.eh_frame` of its own.
    is_own = not section.is_loaded or is_eh_frame(section)
    for header in (header for header in headers if header.name == section.name and header.size):
        others = (s for s in plan.inputs.all_sections if s not in plan.script.discarded)
        names = {*(output.name for output in plan.script.source.outputs), *(s.name for s in others)}
        is_copy = section.data.strip(b"\0") in header.data
        if section.name not in names and (is_copy or not is_own):
            return f"the output has a section {section.name}"
    return None


def _proof_of_presence(losers: LosingDefinitions, section: Section) -> str | None:
    plan = losers.plan
    if proof := _proof_in_headers(plan, losers.recovery.hints.sections, section):
        return proof
    if not section.is_loaded or is_eh_frame(section):
        return None
    piece = losers.piece(section)
    if piece.pattern.weight < TELLING_BYTES:
        return None
    _, text = piece.pattern.needles()[0]
    unplaced = (s for s in losers.recovery.uncertain_sections() if s not in plan.script.discarded)
    with suppress(TooCostly):
        places = [at for at in free_places(losers, piece) if not losers.solver.clashes(piece, at)]
        if places and not any(text in other.data for other in unplaced):
            return f"its bytes are at {places[0]:#x}"
    return None
