"""What a worker can be asked to do. Each job is short, so that the search can stop at any time."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from linkspec.generate.cause import Cause
from linkspec.generate.confirm import Failure, confirm, finding_of
from linkspec.generate.draw import draw_batch
from linkspec.generate.scenario import Scenario
from linkspec.generate.shrink import Shrinking, step
from linkspec.generate.trial import Bench, Outcome, try_on_all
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
    outcome: Outcome
    """The smallest so far."""
    state: Shrinking


@dataclass(frozen=True)
class Confirm:
    linker: int
    cause: Cause
    outcome: Outcome


Job = Draw | Try | Shrink | Confirm
Done = list[Scenario] | list[list[Outcome]] | Shrink | Failure


def do(benches: Sequence[Bench], job: Job) -> Done:
    match job:
        case Draw(seed, batch):
            return draw_batch(seed, batch, benches[0].probes.compiler.arch_name)
        case Try(_, scenario):
            return try_on_all(benches, scenario)
        case Shrink(linker):
            return _shrink_a_while(benches[linker], job)
        case Confirm(linker, cause, outcome):
            return confirm(benches[linker], outcome, cause)


def _shrink_a_while(bench: Bench, job: Shrink) -> Shrink:
    best, state = job.outcome, job.state

    def still_fails(scenario: Scenario) -> bool:
        nonlocal best
        try:
            outcome = bench.try_one(scenario)
        except BuildError:  # Not every simplification assembles.
            return False
        best = outcome if finding_of(outcome, job.cause) else best
        return best is outcome

    deadline = time.monotonic() + _SLICE_SECONDS
    while not state.is_done and time.monotonic() < deadline:
        state = step(state, still_fails)
    return replace(job, outcome=best, state=state)
