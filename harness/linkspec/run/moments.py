"""Following a program to the moments that a spec names, such as its second entry to a function."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from linkspec.run.cpu import Debuggee, on_return
from linkspec.run.trace import Moment, Rebound, Snapshot, Trace, Visit
from linkspec.spec.run_facts import StatedMoment


def moment_of(stated: StatedMoment) -> Moment:
    return Moment(stated.event, stated.function, stated.nth)


class MomentTracer(ABC):
    """At each moment it records the slots, and then rebinds those that are to be rebound there."""

    def __init__(
        self, program: Debuggee, moments: Sequence[Moment], rebindings: Sequence[Moment]
    ) -> None:
        self._program, self._rebindings = program, rebindings
        self._asked = tuple(dict.fromkeys((*moments, *rebindings)))
        self.on_moment: Callable[[Moment], None] = lambda moment: None
        self._start: Snapshot | None = None
        self._moments: dict[Moment, Snapshot] = {}
        self._passed: Counter[tuple[str, str]] = Counter()
        self._rebound: dict[int, Rebound] = {}
        self._visits: list[Visit] = []

    @abstractmethod
    def _snapshot(self) -> Snapshot: ...

    @abstractmethod
    def _rebind(self, number: int) -> Rebound:
        """Carry out the rebinding at this position in the spec."""

    def finish(self, trace: Trace) -> Trace:
        """Call it while the program's memory is still there."""
        return replace(
            trace,
            start=self._start,
            end=None if trace.untraced else self._snapshot(),
            moments=self._moments,
            passed=dict(self._passed),
            visits=tuple(self._visits),
            rebound=self._rebound,
        )

    @property
    def _functions(self) -> list[str]:
        return list(dict.fromkeys(moment.function for moment in self._asked))

    def _found(self, function: str) -> None:
        """Record that the function exists, even if it is never called."""
        self._passed.update({("enter", function): 0, ("leave", function): 0})

    def _is_awaited(self, edge: str, function: str) -> bool:
        """Whether the spec names a later `enter` or `leave` of this function than the last that was
        seen."""
        asked = (m.nth for m in self._asked if (m.edge, m.function) == (edge, function))
        return max(asked, default=0) > self._passed[edge, function]

    def _entered(self, function: str) -> None:
        self._pass("enter", function)
        if self._is_awaited("leave", function):
            on_return(self._program, partial(self._pass, "leave", function))

    def _pass(self, edge: str, function: str) -> None:
        if not self._is_awaited(edge, function):
            return
        self._passed[edge, function] += 1
        now = (edge, function, self._passed[edge, function])
        if moment := next((moment for moment in self._asked if moment == now), None):
            self._moments[moment] = self._snapshot()
            self.on_moment(moment)
            for number, rebinding in enumerate(self._rebindings):
                if rebinding == moment:
                    self._rebound[number] = self._rebind(number)
