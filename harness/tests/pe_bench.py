"""Judging PE specs with the real toolchains, and a sample program with every kind of table."""

import tempfile
from functools import cache
from pathlib import Path

import pytest

from judging import Judged
from linkspec.judge.case import Case, judge
from linkspec.spec.load import parse_spec
from linkspec.suite.toolchains import ToolFinder, Tools

LLD, GNU = "lld-link", "x86_64-w64-mingw32-ld"
NEEDS_LLD = pytest.mark.needs("clang", LLD)
NEEDS_GNU = pytest.mark.needs("x86_64-w64-mingw32-gcc", GNU)
BOTH = pytest.mark.parametrize(
    "linker", [pytest.param(LLD, marks=NEEDS_LLD), pytest.param(GNU, marks=NEEDS_GNU)]
)
HEAD = "title: t\nformat: pe\n"
SAMPLE = """\
sources:
  late.c: "__declspec(dllexport) int late(int n) { return n + 1; }"
  lib.c: |
    int counter = 3, *where = &counter;
    int greet(void) { return *where; }
    int secret(void) { return greet() + 4; }
  lib.def: |
    EXPORTS
      greet
      counter DATA
      secret @5 NONAME
      onward = late.late
  main.c: |
    __declspec(dllimport) int counter, greet(void);
    int secret(void), onward(int), late(int), level(void), side(void);
    extern int first, second;
    int answer = 9, *pointer = &answer;
    int (*real)(void) = level;
    int fake(void) { return 3; }
    int work(void) { return late(first) + greet(); }
    int main(void) {
      return work() + counter + secret() + onward(second) + *pointer + real() + side();
    }
  weak.c: "__attribute__((weak)) int level(void) { return 11; }"
  strong.c: |
    __attribute__((section(".steps$b"))) int second = 2;
    __attribute__((section(".steps$a"))) int first = 1;
    int level(void) { return 22; }
  side.c: "int side(void) { return 6; }"
  spare.c: "int spare(void) { return 0x5a5a5a5a; }"
link:
  late.dll: /dll late.o
  lib.dll: /dll /def:lib.def lib.o
  parts.lib: side.o spare.o
  app.exe: /delayload:late.dll /nxcompat main.o weak.o strong.o parts.lib lib.lib late.lib
"""
RUNS = "run: {exit: 55}\n"

_FINDER = ToolFinder("gcc", 20)


def judged(text, folder, linker=LLD):
    tools = _FINDER.find("pe", str(linker), "x86_64")
    assert isinstance(tools, Tools), tools
    spec = parse_spec((HEAD + text).encode(), folder / "case.yaml")
    return Judged.of(judge(Case(spec, *tools), folder))


@cache
def _built(linker):
    folder = tempfile.TemporaryDirectory(prefix="linkspec-")
    return judged(SAMPLE + RUNS, Path(folder.name), linker), folder


def sample(linker):
    """Its examination, made once."""
    result, _ = _built(linker)
    assert result.verdict == "pass", result.text
    return result.found


def file_offset(image, address):
    segment = image.segment_at(address)
    return segment.offset + address - segment.address
