"""What the generator's tests share: a bench for a linker, and a hunt for faulty linkers."""

import tempfile
from pathlib import Path

from linkmodel.arch import ARCHES
from linkspec.dialect.probe import Probes
from linkspec.generate.assemble import assemble
from linkspec.generate.cause import causes
from linkspec.generate.confirm import confirm
from linkspec.generate.draw import BATCH, draw_batch
from linkspec.generate.render import render
from linkspec.generate.trial import Bench
from linkspec.report.result import Verdict
from linkspec.spec.format import Spec
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.linker import find_linker
from linkspec.trial.links import make_links


def bench_for(linker, scratch):
    linker = find_linker(linker) if isinstance(linker, str) else linker
    return Bench(Probes(linker, find_compiler("gcc", ARCHES["x86_64"])), Path(scratch))


def scenarios_of(seed, count):
    return [each for batch in range(count // BATCH) for each in draw_batch(seed, batch)]


class Hunt:
    """Every faulty linker meets the same scenarios in the same order, with no hint of its fault.

    To save time each is assembled once, and is tried only if the fault changes its links."""

    def __init__(self, scenarios, scratch):
        self.scenarios, self.scratch = scenarios, scratch
        self._benches, self._builds, self._sound_links = {}, {}, {}

    def catch(self, mutant, start=0):
        """The number of the first scenario whose spec fails it, but not its sound original."""
        faulty = bench_for(mutant.linker, self.scratch)
        sound = self._benches.setdefault(mutant.sound, bench_for(mutant.sound, self.scratch))
        for number in range(start, len(self.scenarios)):
            lacking = tuple(o for o in self.scenarios[number].options if not sound.takes(o))
            scenario = self.scenarios[number].with_options(drop=lacking)
            if (sound, scenario) not in self._sound_links:
                self._sound_links[sound, scenario] = self._links(sound, scenario)
            if self._links(faulty, scenario) == self._sound_links[sound, scenario]:
                continue
            outcome = faulty.try_one(scenario)
            if outcome.findings and not sound.try_one(scenario).findings:
                failure = confirm(faulty, outcome, causes(outcome.findings)[0])
                if failure.verdict is Verdict.FAIL:
                    return number
        return None

    def _links(self, bench, scenario):
        if scenario not in self._builds:
            spec, folder = Spec.model_validate(render(scenario)), tempfile.mkdtemp(dir=self.scratch)
            self._builds[scenario] = assemble(spec, Path(folder), bench.probes.compiler)
        links = make_links(self._builds[scenario], bench.probes.linker).values()
        return hash(tuple((link.finished, link.output) for link in links))
