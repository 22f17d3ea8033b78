"""Judging Mach-O specs with clang and ld64.lld, and a sample program with every kind of table."""

import tempfile
from functools import cache
from pathlib import Path

import pytest

from judging import Judged
from linkspec.judge.case import Case, judge
from linkspec.spec.load import parse_spec
from linkspec.suite.toolchains import ToolFinder, Tools

LLD = "ld64.lld-22"
NEEDS = pytest.mark.needs("clang", LLD)
CPUS = ("x86_64", "aarch64")
EVERY_FORM = pytest.mark.parametrize(
    ("cpu", "form"), [(cpu, form) for cpu in CPUS for form in ("-no_fixup_chains", "-fixup_chains")]
)
HEAD = "title: t\nformat: macho\n"
_SAMPLE = """\
cflags: -fcommon
sources:
  lib.c: |
    int counter[] = {3, 4}, *where = counter;
    __attribute__((weak)) int shared = 1;
    int greet(void) { return *where + shared; }
    int rare(void) { return 9; }
  main.c: |
    extern int counter[], shared, greet(void), level(void), side(void), puts(const char *);
    __attribute__((weak_import)) int rare(void);
    int answer = 9, *pointer = &answer, *second = &counter[1], room[4];
    static int started;
    __attribute__((constructor)) static void start(void) { started = 2; }
    int (*real)(void) = level;
    int fake(void) { return 3; }
    int work(void) { return greet() + puts("work"); }
    int main(void) {
      return work() + *counter + *second + *pointer + real() + side() + shared
        + started + room[1] + !rare;
    }
  weak.c: "__attribute__((weak)) int level(void) { return 11; }"
  strong.c: "int level(void) { return 22; }"
  side.c: "int side(void) { return 6; }"
  spare.c: "int spare(void) { return 0x5a5a5a5a; }"
link:
  libgreet.dylib: -dylib -current_version 2.1 OPTIONS lib.o
  libparts.a: side.o spare.o
  app: OPTIONS main.o weak.o strong.o libparts.a libgreet.dylib
"""
RUNS = "run: {exit: 51}\n"

_FINDER = ToolFinder("gcc", 20)


def sample_text(options=""):
    return _SAMPLE.replace("OPTIONS", options)


def spec_of(text, folder):
    return parse_spec((HEAD + text).encode(), folder / "case.yaml")


def judged(text, folder, cpu="x86_64", linker=LLD):
    tools = _FINDER.find("macho", str(linker), cpu)
    assert isinstance(tools, Tools), tools
    return Judged.of(judge(Case(spec_of(text, folder), *tools), folder))


@cache
def _built(cpu, options):
    folder = tempfile.TemporaryDirectory(prefix="linkspec-")
    return judged(sample_text(options) + RUNS, Path(folder.name), cpu), folder


def sample(cpu="x86_64", form="-no_fixup_chains", signed=False):
    """Its examination, made once. A signature would give any damage away."""
    result, _ = _built(cpu, f"{form} -{'no_' * (not signed)}adhoc_codesign")
    assert result.verdict == "pass", result.text
    return result.found
