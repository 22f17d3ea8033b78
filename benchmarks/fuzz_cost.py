"""How many times GNU ld's CPU time a scenario costs, all told: drawing it, assembling, linking,
planning, auditing and running. Takes the number of scenarios.

Both are measured in one pass. The linker's probes are made beforehand, as a search makes them once.
"""

import resource
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from linkmodel.arch import ARCHES
from linkmodel.link.variance.dialect import CHOICES
from linkspec.generate.draw import BATCH, draw_batch, prepare_to_draw
from linkspec.generate.trial import FuzzTarget, try_on_all
from linkspec.judge.probe import Probes
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.linker import Linker, find_linker

LIMIT = 12
spent = Counter()


def cpu_seconds(*whose):
    return sum(sum(resource.getrusage(who)[:2]) for who in whose)


@dataclass(frozen=True)
class TimedLinker(Linker):
    def link(self, arguments, folder):
        before = cpu_seconds(resource.RUSAGE_CHILDREN)
        finished = super().link(arguments, folder)
        spent.update(links=1, linker=cpu_seconds(resource.RUSAGE_CHILDREN) - before)
        return finished


def main():
    batches = range(int(sys.argv[1]) // BATCH if sys.argv[1:] else 50)
    everyone = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    linker = TimedLinker("ld.bfd", find_linker("ld.bfd").words)
    prepare_to_draw()
    with TemporaryDirectory() as scratch:
        target = FuzzTarget(Probes(linker, find_compiler("gcc", ARCHES["x86_64"])), Path(scratch))
        for choice in CHOICES:
            target.answer(choice)
        for scenario in (each for batch in batches for each in draw_batch(0, batch)):
            for option in filter(None, (*scenario.options, scenario.change)):
                target.takes(option)
        spent.clear()
        before = cpu_seconds(*everyone)
        cases = sum(
            len(try_on_all([target], each)[0]) for batch in batches for each in draw_batch(0, batch)
        )
        total = cpu_seconds(*everyone) - before
    ratio = total / spent["linker"]
    print(f"{cases} cases, {spent['links']} links")
    print(f"CPU ms a case: {1000 * total / cases:.1f}, GNU ld {1000 * spent['linker'] / cases:.1f}")
    print(f"ratio {ratio:.1f} (limit {LIMIT})")
    sys.exit(ratio > LIMIT)


if __name__ == "__main__":
    main()
