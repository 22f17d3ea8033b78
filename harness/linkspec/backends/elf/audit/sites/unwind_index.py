"""Checks the Arm unwind index: for each address of live code, it must say what the inputs say."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.tables import wrapped
from linkmodel.link.unwind_index import CANNOT_UNWIND, ENTRY, IS_INLINE, Description, Entry
from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.solver import PlacementSolver
from linkspec.backends.elf.audit.layout.unwind_index import Row, UnwindTable, start_of
from linkspec.backends.elf.audit.ownership import checked
from linkspec.backends.elf.audit.segments.program_headers import is_loaded
from linkspec.backends.elf.audit.sites.relocations import is_folded
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_RULE = "unwind.index"


class _Meaning(NamedTuple):
    """How code is unwound, from an offset in its section up to the next such offset."""

    offset: int
    word: int | None
    description: int | None = None
    """If `word` is None, the address of the unwinding instructions, or None if not found."""


def check_unwind_index(solver: PlacementSolver, table: UnwindTable) -> Faults:
    if faults := list(_check_segment(solver, table)):
        yield from faults
        return
    rows = table.rows(solver)
    yield from _check_form(solver, table, rows)
    yield from _check_bounds(solver, table)
    yield checked(wrapped(row.address for row in rows), ENTRY.size)
    if not (rows or table.entries):
        return
    starts = [row.function for row in rows]
    # Identical sections that nothing refers to may have swapped places, so they are compared
    # together.
    guesses: defaultdict[bytes, Counter[object]] = defaultdict(Counter)
    for code in table.code:
        piece = solver.inventory.whole(code)
        if piece is None or (start := solver.places.get(piece)) is None:
            continue
        if table.is_overlaid(start):
            if code in table.entries:
                why = "the unwind index of overlays is not checked, as they share addresses"
                yield Reason(Code.NOTE, why, table.index.name)
            continue
        if not (wanted := _wanted(solver, code, table.entries.get(code))):
            continue
        first = wanted[0].offset  # The inputs say nothing about earlier code.
        low, high = bisect_right(starts, start + first), bisect_left(starts, start + code.size)
        found = _found(rows[max(low - 1, 0) : high], start, first)
        if piece in solver.guessed:
            guesses[code.data][tuple(wanted)] += 1
            guesses[code.data][tuple(found)] -= 1
        elif wanted != found:
            yield _difference(solver, piece, wanted, found, code in table.entries)
    if any(any(counts.values()) for counts in guesses.values()):
        why = "the unwind index differs for code that could lie in several places"
        yield Reason(Code.UNCHECKED_TABLE, why, table.index.name)


def _wanted(solver: PlacementSolver, code: Section, entries: list[Entry] | None) -> list[_Meaning]:
    meanings = []
    for offset, how in entries or [Entry(0, CANNOT_UNWIND)]:
        if isinstance(how, Description):
            start = start_of(solver, how.section)
            meanings.append(_Meaning(offset, None, None if start is None else start + how.offset))
        else:
            meanings.append(_Meaning(offset, how))
    return _merged([meaning for meaning in meanings if meaning.offset < code.size])


def _found(rows: list[Row], start: int, first: int) -> list[_Meaning]:
    """The meanings that the output's rows give to the code at `start`.

    The offsets in `.ARM.extab` count from the entry's address, so that must be the function's."""
    is_covered = rows and rows[0].function <= start + first
    meanings = [] if is_covered else [_Meaning(first, CANNOT_UNWIND)]
    for function, word, description, _ in rows:
        if description is None:
            meanings.append(_Meaning(max(function - start, first), word))
        else:
            meanings.append(_Meaning(function - start, None, description))
    return _merged(meanings)


def _merged(meanings: list[_Meaning]) -> list[_Meaning]:
    """Drop each meaning that repeats the previous one, or that has the same offset as the next."""
    kept: list[_Meaning] = []
    for meaning in {meaning.offset: meaning for meaning in meanings}.values():
        if not kept or meaning.word is None or meaning.word != kept[-1].word:
            kept.append(meaning)
    return kept


def _difference(
    solver: PlacementSolver,
    code: Piece,
    wanted: list[_Meaning],
    found: list[_Meaning],
    has_entries: bool,
) -> Fault | Reason:
    start = solver.places[code]
    offset = max(min(each.offset for each in set(wanted) ^ set(found)), wanted[0].offset)
    should, has = ([m for m in each if m.offset <= offset][-1] for each in (wanted, found))
    where = f"{describe.place(solver, start + offset)} at {start + offset:#x}"
    if should == has._replace(word=None, description=None) and has.word is None:
        return Reason(Code.UNCHECKED_TABLE, f"the unwinding instructions of {where} were not found")
    details = f"finds    {_say(solver, has, start)}", f"should   {_say(solver, should, start)}"
    if not has_entries:
        message = f"{code} has no unwind entry, and is unwound as other code is"
        return Fault(_RULE, "uncovered", message, details, str(code))
    rule = "icf.folds-equals" if is_folded(solver, code) else _RULE
    return Fault(rule, "entry", f"the unwind index is wrong for {where}", details, code.at(offset))


def _say(solver: PlacementSolver, meaning: _Meaning, start: int) -> str:
    offset, word, description = meaning
    if word is not None:
        return "EXIDX_CANTUNWIND" if word == CANNOT_UNWIND else f"the instructions {word:#x}"
    if description is None:
        return "its description"
    what = f"{description:#x}  {describe.place(solver, description)}"
    return f"{what}, for a function at {start + offset:#x}"


def _check_segment(solver: PlacementSolver, table: UnwindTable) -> Faults:
    """glibc's unwinder finds the table by its program header, even in a static program."""
    name, segment, span = f"program header for {table.index.name}", table.segment, table.span
    if segment is None:
        hows = {entry.how for code in table.code for entry in table.entries.get(code, ())}
        if hows - {CANNOT_UNWIND} and not table.is_scripted:
            yield Fault(_RULE, "absent", f"there is no {name}")
    elif segment.filesz and not is_loaded(solver.memory.image, segment):
        yield Fault(_RULE, "segment", f"the {name} is not loaded from its offset")
    elif segment.memsz != segment.filesz or len(span) % ENTRY.size or span.start % WORD.size:
        yield Fault(_RULE, "segment", f"the {name} does not describe whole, aligned entries")
    elif segment.memsz:
        others = filter(solver.is_certain, solver.occupancy.within(segment.vaddr, segment.memsz))
        if other := next(others, None):
            yield Fault(_RULE, "segment", f"the {name} takes in {other}")


def _check_form(solver: PlacementSolver, table: UnwindTable, rows: list[Row]) -> Faults:
    memory = solver.memory
    for pair in pairwise(sorted(rows, key=lambda row: row.address)):
        low, high = pair
        is_back = high.address == low.address + ENTRY.size and high.function < low.function
        if is_back and not (
            table.is_overlaid(high.function) and table.is_overlaid(low.function - 1)
        ):
            message = f"the unwind index is not sorted at {high.address:#x}"
            lines = (f"{row.function:#x}  {describe.place(solver, row.function)}" for row in pair)
            yield Fault(_RULE, "order", message, tuple(lines))
    for row in rows:
        if (memory.number(row.address) or 0) & IS_INLINE:
            yield Fault(
                _RULE, "bit", f"the unwind entry at {row.address:#x} starts with bit 31 set"
            )
        if row.address in memory.patches or row.address + WORD.size in memory.patches:
            message = f"the loader patches the unwind entry at {row.address:#x}"
            yield Fault("relocation.dynamic-is-valid", "stray", message)


def _check_bounds(solver: PlacementSolver, table: UnwindTable) -> Faults:
    """Check the two linker-defined symbols by which a bare-metal unwinder finds the index."""
    pieces = map(solver.inventory.names.get, table.index.bounds)
    known = {piece.name: piece for piece in pieces if piece and solver.is_certain(piece)}
    edges = [solver.places[piece] for piece in known.values()][:1] * 2  # For an empty index.
    if table.span:
        edges = [table.span.start, table.span.stop]
    for name, edge in zip(table.index.bounds, edges, strict=False):
        if name in known and (address := solver.places[known[name]]) != edge:
            message = f"{name} is {address:#x}, and should be {edge:#x}"
            yield Fault(_RULE, "bounds", message, describe.placed_by(solver, known[name]))
