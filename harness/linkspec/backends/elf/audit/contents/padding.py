"""Padding that a linker cuts to size: what is left must reach its alignment, and do nothing."""

from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.backends.elf.audit.layout.solver import Board
from linkspec.backends.elf.audit.tally import Fault, Faults

_LONGEST_QUOTE = 16


def check_padding(board: Board) -> Faults:
    for piece in board.places:
        if piece.elastic and piece not in board.guessed:
            for start, end, _, align in piece.elastic.slacks:
                if align:
                    yield from _check(board, piece, start, end, align)


def _check(board: Board, piece: Piece, start: int, end: int, align: int) -> Faults:
    first, after = board.address(piece, start), board.address(piece, end)
    if after % align:
        message = f"{piece.at(end)} is at {after:#x}, which is no multiple of {align}"
        details = (f"of the {end - start} bytes of padding before it, {after - first} were kept",)
        yield Fault("layout.alignment", "padding", message, details)
    kept = board.memory.read(first, after - first)
    is_after_data = piece.elastic and first % piece.elastic.unit  # So control never comes this way.
    is_as_it_was = piece.section and kept == piece.section.data[start:end]
    if not (is_after_data or is_as_it_was or board.tracer.cpu.is_padding(kept)):
        message = f"the padding at {piece.at(start)}, at {first:#x}, is not made of no-ops"
        details = (f"holds    {kept[:_LONGEST_QUOTE].hex(' ')}",)
        yield Fault("layout.contents", "padding", message, details)
