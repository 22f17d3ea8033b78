"""Holds an output against its linker script."""

from contextlib import suppress

from linkmodel.formats.elf.abi import DT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.link.errors import PermittedError, Unsupported
from linkmodel.link.resolve.init_arrays import init_sections
from linkmodel.link.script.layout_provider import Extent, Outcome
from linkmodel.link.script.walk import walk
from linkspec.backends.elf.audit.contents.members import free_places
from linkspec.backends.elf.audit.layout.losing_definitions import LosingDefinitions
from linkspec.backends.elf.audit.layout.search import TooCostly
from linkspec.backends.elf.audit.layout.solver import TELLING_BYTES
from linkspec.backends.elf.audit.ownership import checked
from linkspec.backends.elf.audit.script.comparison import Comparison
from linkspec.backends.elf.audit.script.observed import ObservedLayout
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_MOST_NAMED = 8


def check_script(losers: LosingDefinitions) -> Faults:
    plan = losers.plan
    if not plan.script.lays_out:
        return
    observed = ObservedLayout(losers.recovery)
    comparison = Comparison(observed)
    try:
        outcome = walk(plan, plan.script.source.statements, comparison)
    except Unsupported as what:
        message = f"the rest of the script is unchecked, as the output leads to {what}"
        yield Reason(Code.UNCHECKED_SCRIPT, message)
        outcome = Outcome()
    yield from comparison.faults
    yield from (checked(address, size) for address, size in comparison.compared)
    for error in (error for error in outcome.errors if not isinstance(error, PermittedError)):
        yield Fault(error.rule, "refuse", f"the link should have been refused: {error.message}")
    yield from _check_homes(observed)
    yield from _check_noload(observed, outcome)
    yield from _check_bounds(observed, outcome)
    unchecked = [what for what, is_checked in comparison.is_checked.items() if not is_checked]
    yield from _listed(Code.NOTE, "left to the linker, and checked only for their order", unchecked)
    yield from _listed(Code.UNCHECKED_SCRIPT, "assertions that are unchecked", outcome.undecided)
    if not observed.has_headers:
        message = "script: without section headers, the output sections' names are unchecked"
        yield Reason(Code.NOTE, message)
    yield from _check_discarded(losers)


def _listed(code: Code, why: str, things: list[str]) -> Faults:
    if things:
        rest = f" and {len(things) - _MOST_NAMED} more" if len(things) > _MOST_NAMED else ""
        yield Reason(code, f"script: {why}: {', '.join(things[:_MOST_NAMED])}{rest}", things[0])


def _check_homes(observed: ObservedLayout) -> Faults:
    """Each input lies within the section that it was sent to, whatever its order there."""
    whole = [(observed.piece(m), home) for m, home in observed.plan.script.homes.items()]
    for piece, home in (*whole, *observed.scattered()):
        header, place = observed.header(home), observed.place(piece)
        if not (header and piece and piece.size) or place is None:
            continue
        if place < header.address or observed.solver.end(piece) > header.address + header.size:
            message = f"{home.where}: {piece} is at {place:#x}, outside {home.name}"
            yield Fault("script.placement", "script", message)


def _check_noload(observed: ObservedLayout, outcome: Outcome) -> Faults:
    script, memory = observed.plan.script, observed.solver.memory
    for output in (output for output in script.source.outputs if output.is_noload):
        start, size, _ = outcome.sections.get(output.name, Extent())
        loaded = memory.stored(start, size) if start is not None and size else None
        for member in script.members(output):
            text = member.data.strip(b"\0") if isinstance(member, Section) else b""
            if loaded and text and text in loaded:
                yield Fault("script.noload", "script", f"{output.where}: {member} is loaded")


def _check_bounds(observed: ObservedLayout, outcome: Outcome) -> Faults:
    """The dynamic section's arrays, and `__start_x` and `__stop_x`, span whole output sections."""
    plan, image = observed.plan, observed.solver.memory.image
    for name, (start, size, _) in outcome.sections.items():
        if start is None or not size:
            continue
        for bound, wanted in ((f"__start_{name}", start), (f"__stop_{name}", start + size)):
            found = observed.place(observed.inventory.names.get(bound))
            if found not in (None, wanted):
                yield Fault("layout.start-stop", name, f"{bound} is {found:#x}, not {wanted:#x}")
        for array in ("preinit", "init", "fini"):
            if image.dynamic and name == f".{array}_array" and init_sections(plan, array):
                tags = DT[f"{array.upper()}_ARRAY"], DT[f"{array.upper()}_ARRAYSZ"]
                if tuple(map(image.tags.get, tags)) != (start, size):
                    message = f"DT_{tags[0].name} and its size do not describe {name}"
                    yield Fault("layout.init-order", name, message)


def _check_discarded(losers: LosingDefinitions) -> Faults:
    plan, unseen = losers.plan, []
    losers.recovery.finder.refresh()
    for file in plan.objects:
        for section in (s for s in file.sections if s in plan.script.discarded and s.size):
            symbols = [s for s in file.symbols if s.name and file.section_of(s) is section]
            if proof := _proof_of_presence(losers, section):
                yield Fault("script.discard", "kept", f"{section} was not discarded: {proof}")
            elif symbols and losers.recovery.hints.file is None:
                unseen.append(str(section))
    why = "discarded sections whose absence only their bytes show"
    yield from _listed(Code.UNCHECKED_SCRIPT, why, unseen)


def _proof_of_presence(losers: LosingDefinitions, section: Section) -> str | None:
    plan = losers.plan
    others = [s for f in plan.objects for s in f.sections if s not in plan.script.discarded]
    described = {output.name for output in plan.script.source.outputs}
    if section.name not in {*described, *(other.name for other in others)}:
        # A linker may write a `.comment` or an `.eh_frame` of its own.
        is_own = not section.is_loaded or is_eh_frame(section)
        for header in losers.recovery.hints.sections:
            is_copy = section.data.strip(b"\0") in header.data
            if header.name == section.name and header.size and (is_copy or not is_own):
                return f"the output has a section {section.name}"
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
