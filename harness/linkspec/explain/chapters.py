"""The part of `explain` that Mach-O and PE share: its chapters, and a program's slots."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from linkspec.backends.backend import Examination
from linkspec.explain.layout import Lines, command, paragraph, table
from linkspec.explain.stages import tell_stages
from linkspec.run.trace import Snapshot, Trace
from linkspec.toolchain.steps import Step


def tell_chapters(
    found: Examination[Any, Any],
    objects: Lines,
    archive_command: Callable[[Step], Sequence[str]],
    tell_link: Callable[[Step], Lines],
    tell_run: Callable[[Trace], Lines],
) -> Iterator[tuple[str, Lines]]:
    """It goes as far as the links did."""
    yield "Preprocess, compile, assemble", tell_stages(found.build)
    yield "Inside the objects", objects
    for step in found.build.steps:
        if step.is_archive:
            words = archive_command(step)
            yield f"Archive {step.output}", iter(["", *command(words)])
        elif step.output in found.links:
            yield f"Link {step.output}", tell_link(step)
        else:
            break
    if found.trace:
        yield "Load and run", tell_run(found.trace)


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
