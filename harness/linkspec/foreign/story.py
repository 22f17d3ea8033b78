"""The part of `explain` that Mach-O and PE share: the slots of a running program, over time."""

from linkspec.explain.layout import Lines, paragraph, table
from linkspec.run.trace import Snapshot, Trace


def tell_slots(trace: Trace, of_laziness: str) -> Lines:
    """`of_laziness` says how a lazy slot comes to be bound, and is told if one was."""
    if last := _table(trace.start):
        yield from (*paragraph("The slots when the program starts:"), *last)
    if trace.visits:
        yield from paragraph(of_laziness)
    visits = [
        (number, module, slot.name, slot.holds, after)
        for number, (module, slot, after) in enumerate(trace.visits, 1)
    ]
    yield from table(("visit", "module", "for", "before", "after"), visits)
    later = [(f"At `{moment}`", snapshot) for moment, snapshot in trace.moments.items()]
    for time, snapshot in [*later, ("At the end", trace.end)]:
        if (now := _table(snapshot)) and now != last:
            yield from (*paragraph(f"{time}:"), *now)
            last = now


def _table(snapshot: Snapshot | None) -> list[str]:
    tables = (snapshot or {}).items()
    rows = [(module, hex(s.offset), s.name, s.holds) for module, got in tables for s in got.slots]
    return table(("module", "slot", "for", "holds"), rows)
