"""Making a failing scenario smaller, one edit at a time.

Each try costs real links. Hypothesis shrinks the choices behind a value, which takes many more
tries than editing the value itself does, and it cannot be paused and taken up by another process.
So this module works on any tree of frozen dataclasses and tuples: it removes items from the tuples,
and resets the other fields to their defaults.
"""

from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")

NOT_SHRUNK = {"shrunk": False}
"""The metadata of a field that must stay as it is."""
_LONG_LIST = 4
"""From this length on, whole halves of a list are removed first."""


class Shrinking(NamedTuple, Generic[T]):
    scenario: T
    position: int = 0
    """Which of its simplifications is tried next."""
    misses: int = 0
    """How many in a row have lost the failure. When all have, shrinking is done."""

    @property
    def is_done(self) -> bool:
        return self.misses >= sum(1 for _ in simpler(self.scenario))


def step(state: Shrinking[T], try_edit: Callable[[T], T | None]) -> Shrinking[T]:
    """`try_edit` gives None if the failure is lost. It may give a still simpler scenario."""
    candidates = list(simpler(state.scenario))
    position = state.position % len(candidates)
    if (kept := try_edit(candidates[position])) is not None:
        return Shrinking(kept, position)
    return Shrinking(state.scenario, position + 1, state.misses + 1)


def simpler(value: T) -> Iterator[T]:
    """Each value that is one edit simpler. Removing an item comes before resetting a field."""
    yield from _edits(value, removes=True)
    yield from _edits(value, removes=False)


def _edits(value: Any, removes: bool) -> Iterator[Any]:
    if is_dataclass(value) and not isinstance(value, type):
        for field in (field for field in reversed(fields(value)) if field.metadata != NOT_SHRUNK):
            part = getattr(value, field.name)
            if isinstance(part, tuple):
                parts = _edits_of_list(part, removes)
            elif is_dataclass(part):
                parts = _edits(part, removes)
            elif not removes and field.default not in (MISSING, part):
                parts = iter([field.default])
            else:
                continue
            yield from (replace(value, **{field.name: edited}) for edited in parts)


def _edits_of_list(items: tuple[Any, ...], removes: bool) -> Iterator[tuple[Any, ...]]:
    if removes and len(items) >= _LONG_LIST:
        yield items[: len(items) // 2]
        yield items[len(items) // 2 :]
    for at, item in enumerate(items):
        if removes:
            yield items[:at] + items[at + 1 :]
        yield from ((*items[:at], edited, *items[at + 1 :]) for edited in _edits(item, removes))
