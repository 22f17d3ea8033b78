"""Finds output sections whose run addresses or load addresses overlap."""

from collections.abc import Iterator
from itertools import pairwise

from linkmodel.formats.script.syntax import OutputRule
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.plan import Plan
from linkmodel.link.script.layout_provider import Outcome, Room
from linkmodel.link.script.ranges import Number, high, low

_Span = tuple[Number, Number, OutputRule]


def check_overlaps(plan: Plan, outcome: Outcome) -> Iterator[LinkError]:
    if not plan.command.check_sections:
        return
    filled = [
        (output, extent)
        for output, extent in outcome.sections.items()
        if extent.is_allocated and extent.room >= Room.IN_MEMORY and extent.size != 0
    ]
    running = [(extent.start, extent.size, output) for output, extent in filled]
    starts = [start for start, _, _ in running]
    # GNU ld takes two sections with one address for an overlay, and then allows any overlap.
    has_overlay = len(set(starts)) < len(starts)
    for first, second, is_sure in _overlapping(running):
        if first.overlay is None or first.overlay != second.overlay:
            message = f"the sections {first.name} and {second.name} overlap"
            error = LinkError(ErrorKind.OVERFLOW, "layout.no-overlap", message)
            yield error if is_sure and not has_overlay else error.permitted()
    loaded = [(e.load_address, e.size, output) for output, e in filled if e.room is Room.IN_FILE]
    if loaded == running:
        return
    for first, second, is_sure in _overlapping(loaded):
        message = f"the load addresses of {first.name} and {second.name} overlap"
        error = LinkError(ErrorKind.OVERFLOW, "script.load-address", message)
        yield error if is_sure and not plan.script.source.segments else error.permitted()


def _overlapping(spans: list[_Span]) -> Iterator[tuple[OutputRule, OutputRule, bool]]:
    """The neighbours that may overlap, each pair with whether it surely does.

    A section without a stated address follows the one before it, so it cannot overlap that one."""
    spans = sorted(spans, key=lambda span: low(span[0]))
    for (start, size, first), (other, length, second) in pairwise(spans):
        is_sure = high(other) < low(start) + low(size) and high(start) < low(other) + low(length)
        is_stated = isinstance(other, int) or second.address or second.load_address
        if is_sure or (is_stated and low(other) < high(start) + high(size)):
            yield first, second, is_sure
