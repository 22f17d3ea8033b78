"""Finds a shipped case that fails a faulty linker, and passes the same linker without the fault.

Cases are judged as under `linkspec run --strict`. To save time the likeliest are tried first, and a
case is judged only if the fault changes what its links give.
"""

import math
import re
import tempfile
from collections import Counter
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import yaml

from linkmodel.arch import ARCHES
from linkspec.judge.case import Case, judge
from linkspec.judge.probe import Probes
from linkspec.results import Judgement, Verdict
from linkspec.shipped import SPECS
from linkspec.spec.address import split_address
from linkspec.spec.discover import cases_in, find_specs
from linkspec.spec.format import Spec
from linkspec.spec.load import load_spec
from linkspec.toolchain.build import Build, prepare
from linkspec.toolchain.compiler import Compiler, find_compiler
from linkspec.toolchain.errors import MissingTool
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import make_links
from mutants import FOLDER, Mutant

RECORD = FOLDER / "caught_by.yaml"


class Hunt(NamedTuple):
    caught_by: str | None
    finding: str
    others: dict[str, str]
    """The verdicts of the cases whose links the fault changed, and which did not catch it."""


def recorded() -> dict[str, str]:
    return yaml.safe_load(RECORD.read_text())


@cache
def shipped(case: str) -> Spec:
    file, *variants = case.split("+")
    (found,) = cases_in(SPECS / f"{file}.yaml", SPECS, tuple(variants))
    return load_spec(found.path)


def cpu_for(case: str) -> str:
    cpus = shipped(case).arch
    return "x86_64" if "x86_64" in cpus else cpus[0]


def compiler_for(case: str) -> Compiler:
    return find_compiler("gcc", ARCHES[cpu_for(case)])


class Hunter:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._probes: dict[tuple[Linker, str], Probes] = {}
        self._passes: dict[tuple[Linker, str], bool] = {}
        self._builds: dict[str, Build] = {}
        self._sound_links: dict[tuple[Linker, str], int] = {}

    def judge(self, linker: Linker, case: str) -> Judgement:
        compiler = compiler_for(case)
        probes = self._probes.setdefault((linker, compiler.arch_name), Probes(linker, compiler))
        trial = Case(shipped(case), linker, compiler, lambda c: probes.answer(c).value)
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            return judge(trial, Path(folder))

    def passes(self, linker: Linker, case: str) -> bool:
        if (linker, case) not in self._passes:
            self._passes[linker, case] = self.judge(linker, case).verdict is Verdict.PASS
        return self._passes[linker, case]

    def hunt(self, mutant: Mutant, cases: list[str]) -> Hunt:
        others = {}
        for case in (case for case in cases if self._is_changed(mutant, case)):
            found = self.judge(mutant.linker, case)
            if found.verdict is not Verdict.FAIL:
                others[case] = found.verdict.value
            elif self.passes(mutant.sound, case):
                return Hunt(case, f"{found.findings[0].rule}: {found.findings[0].message}", others)
        return Hunt(None, "", others)

    def likeliest_first(self, mutant: Mutant) -> list[str]:
        """By the rare words that a spec shares with the fault. Each further variant counts less."""
        wanted = _words(f"{mutant.area} {mutant.name} {mutant.fault}")
        uses = Counter(word for words, _ in self._index for word in words & wanted)
        scores = {}
        for words, cases in self._index:
            weights = {word: math.log(len(self._index) / uses[word]) for word in words & wanted}
            for place, case in enumerate(cases, 1):
                in_name = sum(weights.get(word, 0) for word in _words(case))
                scores[case] = (sum(weights.values()) + 2 * in_name) / place**0.2
        return sorted(scores, key=lambda case: -scores[case])

    @cached_property
    def _index(self) -> list[tuple[set[str], list[str]]]:
        files: dict[Path, list[str]] = {}
        for case in find_specs([SPECS]):
            files.setdefault(split_address(case.path)[0], []).append(case.id)
        return [(_words(f"{ids[0]} {file.read_text()}"), ids) for file, ids in files.items()]

    def _is_changed(self, mutant: Mutant, case: str) -> bool:
        try:
            if (mutant.sound, case) not in self._sound_links:
                self._sound_links[mutant.sound, case] = self._fingerprint(mutant.sound, case)
        except MissingTool:
            return False
        return self._fingerprint(mutant.linker, case) != self._sound_links[mutant.sound, case]

    def _fingerprint(self, linker: Linker, case: str) -> int:
        if case not in self._builds:
            folder = Path(tempfile.mkdtemp(dir=self.scratch), "build")
            self._builds[case] = prepare(shipped(case), folder, compiler_for(case))
        links = make_links(self._builds[case], linker).values()
        return hash(tuple((link.finished, link.output) for link in links))


def _words(text: str) -> set[str]:
    return {word[:6].removesuffix("s") for word in re.findall(r"[a-z0-9]+", text.lower())}
