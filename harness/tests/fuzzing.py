"""What the generator's tests share: a linker to fuzz, and a hunt for faulty linkers."""

import math
import re
from collections import Counter
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path

import pytest

from linkmodel.arch import ARCHES
from linkspec.generate.build import ScenarioBuild
from linkspec.generate.confirm import confirm
from linkspec.generate.draw import BATCH, draw_batch
from linkspec.generate.render import render
from linkspec.generate.trial import FuzzTarget
from linkspec.judge.probe import Probes
from linkspec.results import Verdict
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.host import gnu_tool
from linkspec.toolchain.linker import find_linker
from mutants.wrapping import Tampering

CPUS = [
    pytest.param(name, marks=pytest.mark.needs(gnu_tool("gcc", ARCHES[name]))) for name in ARCHES
]


def target_for(linker, scratch, arch="x86_64", cc="gcc"):
    linker = find_linker(linker, arch=ARCHES[arch]) if isinstance(linker, str) else linker
    return FuzzTarget(Probes(linker, find_compiler(cc, ARCHES[arch])), Path(scratch))


def scenarios_of(seed, count, arch="x86_64"):
    return [each for batch in range(count // BATCH) for each in draw_batch(seed, batch, arch)]


class Hunt:
    """Every faulty linker meets the same scenarios, which were drawn with no hint of its fault.

    Each is assembled and linked soundly once, and is examined only if the fault changes its links.
    To save time, a linker gets the `likeliest`, which share most words with its fault's text, and
    then only the `first`. That can lose a catch, but cannot make one."""

    def __init__(self, scenarios, scratch, likeliest=60, first=700):
        self.scenarios, self.scratch = scenarios, scratch
        self.likeliest, self.first = likeliest, min(first, len(scenarios))
        self._words = [_words(f"{render(each)} {_oddities(each)}") for each in scenarios]
        self._sound = cache(lambda linker: target_for(linker, scratch))
        self._build = cache(lambda scenario, compiler: ScenarioBuild(scenario, scratch, compiler))
        self._sound_links = cache(_fingerprint)

    def catch(self, mutant):
        """The number of a scenario whose spec fails it, but not its sound original."""
        faulty, sound = target_for(mutant.linker, self.scratch), self._sound(mutant.sound)
        for number in dict.fromkeys([*self._likeliest(mutant), *range(self.first)]):
            built = self._build(sound.fitted(self.scenarios[number]), sound.probes.compiler)
            if _is_untouched(built, mutant):
                continue
            if _fingerprint(built, mutant.linker) == self._sound_links(built, mutant.sound):
                continue
            outcome = faulty.try_on(built)
            if outcome.findings and not sound.try_on(built).findings:
                failure = confirm(faulty, outcome, outcome.causes[0])
                if failure.verdict is Verdict.FAIL:
                    return number
        return None

    def _likeliest(self, mutant):
        wanted = _words(f"{mutant.area} {mutant.name} {mutant.fault}")
        uses = Counter(word for words in self._words for word in words & wanted)
        weights = {word: math.log(len(self._words) / count) for word, count in uses.items()}
        scores = [math.fsum(weights[word] for word in words & wanted) for words in self._words]
        return sorted(range(len(scores)), key=lambda number: -scores[number])[: self.likeliest]


def _is_untouched(built, mutant):
    """An option is to be dropped, and no link has it."""
    return isinstance(mutant.change, Tampering) and all(
        mutant.change.apply(step.arguments, built.build.folder) == list(step.arguments)
        for step in built.build.steps
    )


def _fingerprint(built, linker):
    return hash(tuple((link.finished, link.output) for link in built.link(linker).values()))


def _oddities(value):
    """The names and values of all fields that are not at their defaults."""
    if isinstance(value, tuple):
        return " ".join(map(_oddities, value))
    if not is_dataclass(value):
        return str(value)
    parts = ((field, getattr(value, field.name)) for field in fields(value))
    return " ".join(f"{f.name} {_oddities(part)}" for f, part in parts if part != f.default)


def _words(text):
    return {word[:6].removesuffix("s") for word in re.findall(r"[a-z]{2,}|\d\d", text.lower())}
