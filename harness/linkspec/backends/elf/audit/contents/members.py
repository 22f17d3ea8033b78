"""Finds archive members whose bytes are in the output, although they should not be extracted."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import islice

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.link.inputs.objects import global_symbols
from linkspec.backends.elf.audit.inputs.inventory import local_targets
from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.backends.elf.audit.layout.losing_definitions import LosingDefinitions
from linkspec.backends.elf.audit.layout.search import TooCostly
from linkspec.backends.elf.audit.layout.solver import TELLING_BYTES
from linkspec.backends.elf.audit.tally import Fault, Faults

_MOST_PLACES = 16
_ALLOC, _ALLOC_OR_GROUP = SHF.ALLOC.value, SHF.ALLOC | SHF.GROUP


def own_sections(file: ElfFile) -> list[Section]:
    """Return the sections that would be copied whole, and only if this file is in the link."""
    return [
        section
        for section in file.sections
        if section.flags & _ALLOC_OR_GROUP == _ALLOC and section.size and section.type != SHT.NOTE
        if not section.name.startswith(".gcc_except_table")  # These are too alike to identify.
        if not (is_mergeable(section) or is_eh_frame(section))
    ]


def free_places(losers: LosingDefinitions, piece: Piece) -> list[int]:
    """Return the addresses at which a piece that is not live matches, clear of all live ones."""
    solver, finder = losers.solver, losers.recovery.finder
    found = (
        address
        for address in finder.in_gaps(piece, is_aligned=True)
        if solver.is_free(piece, address)
    )
    return list(islice(found, _MOST_PLACES))


def check_left_out(losers: LosingDefinitions) -> Faults:
    """Look for each member that should not have been extracted.

    Large archives and costly searches are skipped. A member that is missed for that reason still
    leaves unchecked bytes."""
    losers.recovery.finder.refresh()
    for file in losers.left_out:
        with suppress(TooCostly):
            if proof := _proof_of_presence(losers, file):
                weak = (losers.plan.symbols.get(s.name) for s in file.symbols if s.shndx)
                is_weak = any(t and t.weak_reference and not t.definition.file for t in weak)
                rule = "archive.weak-takes-nothing" if is_weak else "archive.needed-member"
                yield Fault(rule, "taken", f"{file.name} was taken, but nothing needs it", (proof,))


def _proof_of_presence(losers: LosingDefinitions, file: ElfFile) -> str | None:
    """Describe the evidence that a member is in the output, or return None.

    All of its sections must be found, unless garbage collection or ICF may have dropped some."""
    command, sections = losers.plan.command, own_sections(file)
    places = cache(lambda section: free_places(losers, losers.piece(section)))
    needed = sections if not command.gc_sections and command.icf == "none" else []
    # A section with few fixed bytes is slow to search for and usually matches, so it is tried last.
    largest_first = sorted(needed, key=lambda section: -section.size)
    telling = (s for s in largest_first if losers.piece(s).pattern.weight >= TELLING_BYTES)
    if not all(map(places, telling)):
        return None
    proof = _sign_of_presence(losers, file, places)
    return proof if proof and all(map(places, needed)) else None


def _sign_of_presence(
    losers: LosingDefinitions, file: ElfFile, places: Callable[[Section], list[int]]
) -> str | None:
    """Describe one section of the member that its bytes, or a symbol, clearly identify."""
    solver, defined = losers.solver, defaultdict(list)
    for symbol in global_symbols(file):
        defined[symbol.section_number].append(symbol)
    for section in own_sections(file):
        piece = losers.piece(section)
        if piece.pattern.weight >= TELLING_BYTES:
            for address in places(section):
                if not solver.clashes(piece, address) and not _is_explained(losers, piece):
                    return f"its {section.name} is at {address:#x}"
        for symbol in defined[section.number]:
            target = losers.plan.symbols.get(symbol.name)
            if target and target.definition.file:
                continue
            for hint in losers.recovery.hints.symbols(symbol.name):
                if local_targets(losers.plan, symbol.name):
                    break  # The entry may be that of another file's local symbol.
                address = solver.start_of(piece, symbol.value, hint.value)
                is_there = solver.fits(piece, address) and not solver.clashes(piece, address)
                if is_there and places(section):
                    return f"its {section.name} is at {address:#x}, with {symbol.name}"
    return None


def _is_explained(losers: LosingDefinitions, piece: Piece) -> bool:
    """Whether the same bytes occur in a section that was not placed, or that a linker may keep."""
    _, text = piece.pattern.needles()[0]
    return any(text in section.data for section in losers.recovery.uncertain_sections())
