"""Drawing the assembly scenarios of a seed, in numbered batches that any worker can draw."""

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir

from linkspec.generate.scenario import Scenario
from linkspec.generate.strategies import scenarios
from linkspec.toolchain.host import HOST_ARCH
from linkspec.toolchain.store import cache_folder

BATCH = 8
"""After ten examples Hypothesis starts to vary earlier ones, and those find fewer bugs."""


def draw_batch(seed: int, number: int, arch: str = HOST_ARCH) -> list[Scenario]:
    drawn: list[Scenario] = []

    @hypothesis.seed(f"{seed}/{number}")
    @hypothesis.settings(
        max_examples=BATCH + 2,
        derandomize=False,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(scenarios(arch=arch))
    def collect(scenario: Scenario) -> None:
        drawn.append(scenario)

    collect()
    return drawn[2:]  # The first two are nearly trivial.


def prepare_to_draw(arch: str = HOST_ARCH) -> None:
    """Move Hypothesis's files out of the working folder, and load them before workers fork."""
    set_hypothesis_home_dir(cache_folder() / "hypothesis")
    draw_batch(0, 0, arch)
