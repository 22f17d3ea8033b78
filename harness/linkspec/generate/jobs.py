"""What a worker can be asked to do. Each job is short, so that the search can stop at any time."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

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
    number: int
    scenario: Scenario


@dataclass(frozen=True)
class Shrink:
    linker: int
    cause: Cause
    trial: Trial
    """The smallest so far."""
    state: Shrinking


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
        case Try(_, scenario):
            return try_on_all(targets, scenario)
        case Shrink(linker):
            return _shrink_a_while(targets[linker], job)
        case Confirm(linker, cause, trial):
            return confirm(targets[linker], trial, cause)


def _shrink_a_while(target: FuzzTarget, job: Shrink) -> Shrink:
    best, state = job.trial, job.state

    def still_fails(scenario: Scenario) -> bool:
        nonlocal best
        try:
            trial = target.try_one(scenario)
        except BuildError:  # Not every simplification assembles.
            return False
        best = trial if finding_of(trial, job.cause) else best
        return best is trial

    deadline = time.monotonic() + _SLICE_SECONDS
    while not state.is_done and time.monotonic() < deadline:
        state = step(state, still_fails)
    return replace(job, trial=best, state=state)
