"""Padding that a linker cuts to size: what is left must reach its alignment, and do nothing."""

from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.backends.elf.audit.layout.solver import PlacementSolver
from linkspec.backends.elf.audit.tally import Fault, Faults

_LONGEST_QUOTE = 16


def check_padding(solver: PlacementSolver) -> Faults:
    for piece in solver.places:
        if piece.relaxable and piece not in solver.guessed:
            for start, end, _, align in piece.relaxable.slacks:
                if align:
                    yield from _check(solver, piece, start, end, align)


def _check(solver: PlacementSolver, piece: Piece, start: int, end: int, align: int) -> Faults:
    first, after = solver.address(piece, start), solver.address(piece, end)
    if after % align:
        message = f"{piece.at(end)} is at {after:#x}, which is no multiple of {align}"
        details = (f"of the {end - start} bytes of padding before it, {after - first} were kept",)
        yield Fault("layout.alignment", "padding", message, details)
    kept = solver.memory.read(first, after - first)
    # Padding that follows data is never executed.
    is_after_data = piece.relaxable and first % piece.relaxable.unit
    is_as_it_was = piece.section and kept == piece.section.data[start:end]
    if not (is_after_data or is_as_it_was or solver.tracer.cpu.is_padding(kept)):
        message = f"the padding at {piece.at(start)}, at {first:#x}, is not made of no-ops"
        details = (f"holds    {kept[:_LONGEST_QUOTE].hex(' ')}",)
        yield Fault("layout.contents", "padding", message, details)
