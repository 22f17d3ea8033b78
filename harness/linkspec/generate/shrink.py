"""Making a failing scenario smaller, one part at a time.

Each try costs real links. Hypothesis shrinks the choices behind a value, which takes many more
tries than cutting the value itself does, and it cannot be paused and taken up by another process.
"""

from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any, NamedTuple

from linkspec.generate.scenario import Scenario


class Shrinking(NamedTuple):
    scenario: Scenario
    position: int = 0
    """Which of its simplifications is next."""
    misses: int = 0
    """How many in a row have failed. When all have, it is as small as it gets."""

    @property
    def is_done(self) -> bool:
        return self.misses >= sum(1 for _ in simpler(self.scenario))


def step(state: Shrinking, still_fails: Callable[[Scenario], bool]) -> Shrinking:
    candidates = list(simpler(state.scenario))
    position = state.position % len(candidates)
    if still_fails(candidates[position]):
        return Shrinking(candidates[position], position)
    return Shrinking(state.scenario, position + 1, state.misses + 1)


def simpler(value: Any) -> Iterator[Any]:
    """Each value that is one step simpler. Removing a part comes before resetting a field."""
    yield from _edits(value, is_cut=True)
    yield from _edits(value, is_cut=False)


def _edits(value: Any, is_cut: bool) -> Iterator[Any]:
    if is_dataclass(value) and not isinstance(value, type):
        for field in reversed(fields(value)):
            part = getattr(value, field.name)
            if isinstance(part, tuple):
                parts = _edits_of_list(part, is_cut)
            elif is_dataclass(part):
                parts = _edits(part, is_cut)
            elif not is_cut and field.default not in (MISSING, part):
                parts = iter([field.default])
            else:
                continue
            yield from (replace(value, **{field.name: edited}) for edited in parts)


def _edits_of_list(items: tuple[Any, ...], is_cut: bool) -> Iterator[tuple[Any, ...]]:
    for at, item in enumerate(items):
        if is_cut:
            yield items[:at] + items[at + 1 :]
        yield from ((*items[:at], edited, *items[at + 1 :]) for edited in _edits(item, is_cut))
