"""The jobs that the search gives to its workers. Each is short, so that it can stop promptly."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from linkspec.generate.build import Generated, document_of
from linkspec.generate.cause import Cause
from linkspec.generate.confirm import Failure, confirm, finding_of
from linkspec.generate.draw import draw_batch
from linkspec.generate.scenario import Scenario
from linkspec.generate.shrink import Shrinking, step
from linkspec.generate.trial import FuzzTarget, Trial, try_on_all
from linkspec.toolchain.errors import BuildError

_SLICE_SECONDS = 1.0


@dataclass(frozen=True)
class Draw:
    seed: int
    batch: int


@dataclass(frozen=True)
class Try:
    scenario: Generated


@dataclass(frozen=True)
class Shrink:
    linker: int
    cause: Cause
    trial: Trial
    """The smallest scenario so far that still fails."""
    state: Shrinking[Generated]
    peers: tuple[int, ...] | None = None
    """The other linkers, of which one must stay right. None until they have been tried."""


@dataclass(frozen=True)
class Confirm:
    linker: int
    cause: Cause
    trial: Trial


Job = Draw | Try | Shrink | Confirm
Done = list[Scenario] | list[list[Trial]] | Shrink | Failure


def do(targets: Sequence[FuzzTarget], job: Job) -> Done:
    match job:
        case Draw(seed, batch):
            return draw_batch(seed, batch, targets[0].probes.compiler.arch_name)
        case Try(scenario):
            return try_on_all(targets, scenario)
        case Shrink(linker):
            return _shrink_a_while(targets[linker], job)
        case Confirm(linker, cause, trial):
            return confirm(targets[linker], trial, cause)


def _shrink_a_while(target: FuzzTarget, job: Shrink) -> Shrink:
    best, state, peers = job.trial, job.state, job.peers
    if peers is None:
        peers = _right_first(target, tuple(range(len(target.peers))), best.scenario)

    def try_edit(scenario: Generated) -> Generated | None:
        nonlocal best, peers
        scenario = target.fitted(scenario)
        if document_of(scenario) == document_of(best.scenario):
            best = replace(best, scenario=scenario)
            return scenario
        try:
            trial = target.try_one(scenario)
        except BuildError:  # Not every simplification compiles.
            return None
        if not finding_of(trial, job.cause):
            return None
        if peers:
            if not (still_right := _right_first(target, peers, scenario)):
                return None
            peers = still_right
        best = trial
        return scenario

    deadline = time.monotonic() + _SLICE_SECONDS
    while not state.is_done and time.monotonic() < deadline:
        state = step(state, try_edit)
    return replace(job, trial=best, state=state, peers=peers)


def _right_first(
    target: FuzzTarget, peers: tuple[int, ...], scenario: Generated
) -> tuple[int, ...]:
    """The same peers, starting with one that is right about the scenario. Empty if none is."""
    right = next((n for n in peers if target.peers[n].is_right_about(scenario)), None)
    return () if right is None else (right, *(n for n in peers if n != right))
