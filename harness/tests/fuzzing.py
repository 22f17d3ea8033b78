"""What the tests of the generators share: linkers to fuzz, a hunt for faults, and programs."""

import math
import re
from collections import Counter
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from linkmodel.arch import ARCHES
from linkspec.generate.build import ScenarioBuild
from linkspec.generate.confirm import confirm
from linkspec.generate.draw import BATCH, draw_batch
from linkspec.generate.programs.program import PROGRAM, Module, Part, Program, Unit
from linkspec.generate.programs.tables import settings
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


class Shown(NamedTuple):
    """A program with some features. Their users are in one unit, and their providers in another."""

    features: str
    options: str = ""
    """Separated by semicolons, as are the flags."""
    flags: str = ""
    arch: str = "x86_64"
    cc: str = "gcc"
    kind: str = ""
    library: str = ""
    """The units that are in a library: `a` has the users, and `b` the providers."""

    def program(self, compiler):
        flags, options = (
            tuple(filter(None, each.split(";"))) for each in (self.flags, self.options)
        )
        common = tuple(flag for flag in flags if flag in settings("program"))
        units = [Unit(name, flags=tuple(f for f in flags if f not in common)) for name in "abc"]
        inside = tuple(unit for unit in units if unit.name in self.library)
        main = Module(PROGRAM, False, tuple(u for u in units if u not in inside), options)
        libraries = (Module("one", False, inside, options),) if inside else ()
        named = (each.split("+") for each in self.features.split())
        parts = (
            Part(name, n, "a", "b", "c", tuple(more)) for n, (name, *more) in enumerate(named, 1)
        )
        return Program(compiler, common, main, libraries, tuple(parts), tuple(self.kind.split()))


SECTIONS, PATCHABLE = "-ffunction-sections", "-fpatchable-function-entry=2"
CLANG = "clang-22"
SHOWN_BY = {
    ("bfd", "nocombreloc-loses-relro"): Shown("strings", "-z now;-z nocombreloc"),
    ("bfd", "resolver-runs-too-early"): Shown(
        "target-clones", "-z nocombreloc", cc=CLANG, library="a"
    ),
    ("bfd", "listed-data-collected"): Shown("unused", "--gc-sections;--dynamic-list-data"),
    ("bfd", "sframe-of-plt-got"): Shown("strings", flags="-Wa,--gsframe", cc="gcc-15", kind="-pie"),
    ("bfd", "i386-data-pointer-not-canonical"): Shown("unused", arch="i386", library="b"),
    ("bfd", "weak-import-not-canonical"): Shown("present-weak", arch="riscv64", library="b"),
    ("bfd", "riscv-symbolic-functions-binds-tls"): Shown(
        "unused", "-Bsymbolic-functions", arch="riscv64", library="a"
    ),
    ("bfd", "partial-link-order-joined"): Shown(
        "strings", "-r", f"{SECTIONS};{PATCHABLE}", "aarch64", CLANG
    ),
    ("bfd", "weak-pointer-not-left-open"): Shown(
        "missing-weak+in-data", "-z dynamic-undefined-weak", kind="-pie"
    ),
    ("bfd", "got-outside-relro"): Shown("strings", "-z now -z relro", arch="riscv64"),
    ("bfd", "number-in-got-moves"): Shown("", arch="aarch64", kind="-static -pie"),
    ("bfd", "emitted-unwind-offsets"): Shown("cleanups", "--emit-relocs", arch="arm"),
    ("lld", "search-table-wraps"): Shown("strings", flags="-mcmodel=large", cc=CLANG),
    ("lld", "i386-static-pie-reads-got"): Shown("", arch="i386", kind="-static -pie"),
    ("lld", "i386-ifunc-pointer-needs-ebx"): Shown("local-ifunc", arch="i386", kind="-pie"),
    ("lld", "emitted-records-zeroed"): Shown("strings", "--emit-relocs", "-g", "riscv64"),
    ("lld", "folding-ignores-exidx"): Shown("similar-handlers", "--icf=all", arch="arm"),
    ("lld", "empty-function-hides-frame"): Shown(
        "exceptions", flags=f"{SECTIONS} -fbasic-block-sections=all", cc=CLANG
    ),
    ("lld", "aarch64-traditional-tls"): Shown(
        "thread-local", flags="-mtls-dialect=trad", arch="aarch64", library="a"
    ),
    ("lld", "arm-ifunc-got-offset"): Shown("ifunc", "-Bsymbolic", arch="arm", library="b"),
    ("lld", "large-common"): Shown(
        "small-variables", flags="-mcmodel=medium -mlarge-data-threshold=0;-fcommon"
    ),
    ("mold", "partial-ifunc-crash"): Shown("ifunc", "-r"),
    ("mold", "relro-end-unprotected"): Shown("", "-z separate-loadable-segments"),
    ("mold", "partial-unwind-relocations-unsorted"): Shown("similar-handlers", "-r", cc=CLANG),
    ("mold", "riscv-partial-loses-alignment"): Shown("function+aligned", "-r", arch="riscv64"),
    ("mold", "emitted-record-of-folded-function"): Shown(
        "similar-functions", "--icf=all;--emit-relocs"
    ),
    ("mold", "ifunc-entry-lacks-endbr"): Shown(
        "local-ifunc", flags="-fcf-protection=full", cc="gcc-15"
    ),
    ("mold", "assigned-name-not-preemptible"): Shown("defsym", library="ab"),
    ("mold", "aarch64-tiny-got-load"): Shown(
        "variable", flags="-mcmodel=tiny", arch="aarch64", library="a"
    ),
    ("mold", "i386-got-without-base"): Shown("strings", flags="-fno-plt", arch="i386"),
    ("mold", "riscv-emitted-offsets"): Shown("", "--emit-relocs", arch="riscv64"),
    ("mold", "riscv-wrapped-symbol-moves-twice"): Shown("libc-variables wrap", arch="riscv64"),
    ("mold", "arm-code-without-unwind-entry"): Shown("cleanups compiler-helpers", arch="arm"),
    ("mold", "folding-ignores-exidx"): Shown("similar-handlers", "--icf=all", arch="arm"),
    ("mold", "folding-ignores-catch-types"): Shown(
        "similar-handlers", "--icf=all", "-O2", cc=CLANG
    ),
    ("mold", "partial-link-order-lost"): Shown("strings", "-r", PATCHABLE),
}
"""For the known bugs that no spec shows, by linker and name."""
