"""Specs are linked by real linkers, and then judged again with one input or output damaged.

The shipped specs bring every CPU, every format and most kinds of input with them. Sections that
have a parser of their own are aimed at as well, since random damage would seldom hit them.
"""

import random
import re
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest

from crossing import tool
from damaging import FIRST_SEED, damaged_bytes, damaged_text, failures_of, rounds, words_of
from linkmodel.arch import ARCHES
from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import ELF_MAGIC, SHT
from linkmodel.link.emit.phases import link_output
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.variance.dialect import pinned
from linkspec.explain.story import chapters_of
from linkspec.judge.case import Case, judge
from linkspec.judge.examine import examine
from linkspec.results import Verdict
from linkspec.shipped import SPECS
from linkspec.spec.discover import find_specs
from linkspec.spec.load import load_spec, parse_spec
from linkspec.suite.toolchains import ToolFinder
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.linker import find_linker

ATTEMPTS_PER_SPEC = 25
LARGEST_OUTPUT = 100_000
"""Larger ones take longer, and mostly have the C library's code or padding."""
PROGRAM = """\
title: A program with functions, pointers and strings
cflags: -fPIC -ffunction-sections {cflags}
sources:
  main.c: |
    int work(int), five = 5, *table[] = {{&five, &five, 0, &five}}, (*volatile hook)(int) = work;
    int main(void) {{ return work(1) + hook(2) + *table[3] + "text"[five - 5]; }}
  work.c: |
    void __aeabi_unwind_cpp_pr0(void) {{}}
    void __aeabi_unwind_cpp_pr1(void) {{}}
    int work(int n) {{ volatile int room[300]; room[n] = n; return room[n]; }}
link:
  both.o: -r {beside} work.o
  app: {final} main.o work.o
run: {{exit: 124}}
"""


class Sample(NamedTuple):
    specs: str
    """Shipped ones, as patterns within specs/, or else the text of one."""
    cpu: str = "x86_64"
    linker: str = "ld"
    cc: str = "gcc"
    sections: str = ""
    """A pattern for the names of the ELF sections to damage. By default any part of any file."""
    format: str = "elf"

    @property
    def is_one_spec(self):
        return "\n" in self.specs

    @property
    def tools(self):
        if self.format != "elf":
            return self.linker, "x86_64-w64-mingw32-gcc" if "mingw" in self.linker else "clang"
        return tool(self.cpu, self.linker), tool(self.cpu, self.cc)


def program(cflags="", final="", beside="main.o"):
    return PROGRAM.format(cflags=cflags, final=final, beside=beside)


PORTABLE = (
    "archives comdat copies gc got icf ifunc init loader pages partial plt relocations scripts \
static tables tls unwind versions firmware"
)
LLVM = {"linker": "ld.lld-22", "cc": "clang-22"}
SHIPPED = {
    **{cpu: Sample(f"{PORTABLE} {cpu} {cpu} {cpu}", cpu) for cpu in ARCHES},
    "lld": Sample(f"{PORTABLE} options", **LLVM),
    "scripts": Sample("scripts firmware"),
    "lto-gcc": Sample("lto"),
    "lto-llvm": Sample("lto", **LLVM),
    **{
        f"macho-{cpu}": Sample("macho", cpu, "ld64.lld-22", format="macho")
        for cpu in ("x86_64", "aarch64")
    },
    "pe-lld": Sample("pe", linker="lld-link", format="pe"),
    "pe-gnu": Sample("pe", linker="x86_64-w64-mingw32-ld", format="pe"),
}
CREL = "-Wa,--crel,--allow-experimental-crel"
ZLIB, ZSTD = (f"--compress-debug-sections={method}" for method in ("zlib", "zstd"))
AIMED = {
    "arm-attributes": Sample(program(), "arm", sections="attributes"),
    "riscv-attributes": Sample(program(), "riscv64", sections="attributes"),
    "arm-index": Sample(program("-funwind-tables"), "arm", sections=r"\.ARM\.ex"),
    "notes": Sample(program("-fcf-protection", "--build-id"), sections=r"\.note\.gnu"),
    "crel": Sample(program(CREL, "--emit-relocs"), sections=r"\.crel|\.rela", **LLVM),
    "zlib": Sample(program("-g -gz", ZLIB, f"{ZLIB} main.o"), sections=r"\.debug"),
    "zstd": Sample(program("-g -Wa," + ZSTD, ZSTD, f"{ZSTD} main.o"), sections=r"\.debug"),
    # GNU ld 2.40 gets the table of -r wrong if it has several inputs.
    "sframe": Sample(program("-Wa,--gsframe", beside=""), sections="sframe"),
    "packed": Sample(
        program(final="-pie --pack-dyn-relocs=android+relr").partition("run:")[0],
        sections=r"\.rel[ar]\.",
        **LLVM,
    ),
    "lto-symbols": Sample("lto", sections=r"lto_\.(ext_)?symtab"),
}


def each_of(samples):
    cases = (pytest.param(s, id=n, marks=pytest.mark.needs(*s.tools)) for n, s in samples.items())
    return pytest.mark.parametrize("sample", list(cases))


@cache
def tools_of(sample):
    if sample.format != "elf":
        return ToolFinder(sample.cc, 20).find(sample.format, sample.linker, sample.cpu)
    arch = ARCHES[sample.cpu]
    return find_linker(sample.linker, arch=arch), find_compiler(sample.cc, arch)


def draw_spec(sample, draw):
    """Its name too."""
    if sample.is_one_spec:
        return "the program", parse_spec(sample.specs.encode(), Path("program.yaml"))
    paths = [path for each in sample.specs.split() for path in sorted(SPECS.glob(f"{each}/*.yaml"))]
    case = draw.choice(find_specs([draw.choice(paths)]))
    return str(case.path.relative_to(SPECS)), load_spec(case.path)


class Linked:
    """A spec's sound links. Each attempt damages one file of its folder, and puts it back."""

    def __init__(self, sample, judgement):
        self.sample, self.found = sample, judgement.examination
        self.folder, self.backend = self.found.build.folder, self.found.backend
        self.dialect = pinned({**judgement.assumed, **judgement.dialect})
        self.without_run = self.found.spec.model_copy(update={"run": None})

    def examine(self, link, predicted=None):
        links, build = {link.step.output: link}, self.found.build
        return examine(self.without_run, build, links, self.dialect, predicted=predicted)

    def inputs(self):
        """Each file of the folder that a link reads, with that link."""
        found = []
        for link in self.found.links.values():
            with patch("linkspec.backends.backend.read_from_disk", wraps=read_from_disk) as read:
                self.backend.predict(link.step, self.found.build, self.dialect)
            paths = {self.folder / call.args[0] for call in read.call_args_list}
            if link.step.lto_prefix:  # What the compiler recorded and generated.
                paths |= {*self.folder.glob(f"{link.step.lto_prefix}*")}
            own = (path for path in paths if path.is_relative_to(self.folder) and path.is_file())
            found += [(path, link) for path in sorted(own)]
        return found

    def outputs(self):
        return [(self.folder / name, link) for name, link in self.found.links.items()]

    def targets(self, files):
        sound = [(path, link, path.read_bytes()) for path, link in files]
        if self.sample.sections:
            return [each for each in sound if _parts(each[2], self.sample.sections)]
        return [each for each in sound if each[2]]

    def try_input(self, draw, link, _damaged):
        """Returns whether the damage was noticed."""
        found = self.examine(link)
        plan = found.plans.get(link.step.output)
        if self.sample.format == "elf" and plan and not plan.errors and draw.random() < 0.5:
            _link_and_audit(plan, self.backend.auditor.audit)
        return not plan or bool(found.seen.findings or found.contradictions or plan.errors)

    def try_output(self, draw, link, damaged):
        """Returns whether the damage was noticed."""
        link = replace(link, output=damaged)
        found = self.examine(link, self.found.predictions)
        if self.found.trace and link.step.output in found.audits.keys() & self.found.audits:
            self._run(draw, link, found.audits[link.step.output])
        return bool(found.seen.findings)

    def _run(self, draw, link, audit):
        """An output that passed must run as it did. Some of the rest are run and explained."""
        name, damaged, sound = link.step.output, link.output, self.found
        seen, before = audit.observations(), sound.audits[name].observations()
        has_passed = not seen.findings and seen.reasons == before.reasons and not audit.unchecked
        if not has_passed and draw.random() < 0.8:
            return
        found = replace(
            sound, links=sound.links | {name: link}, audits=sound.audits | {name: audit}
        )
        _, found.trace = self.backend.run(found)
        if has_passed and not found.trace.abstained:
            now, was = ((t.ending, t.stdout) for t in (found.trace, sound.trace))
            pairs = enumerate(zip(sound.links[name].output, damaged, strict=False))
            changes = {hex(at): hex(new) for at, (old, new) in pairs if old != new}
            assert now == was, (name, changes, len(damaged), now)
        elif draw.random() < 0.5:
            _, *chapters = chapters_of(self.sample.format).tell(found, tools_of(self.sample)[0])
            assert [line for _, lines in chapters for line in lines]


def _link_and_audit(plan, audit):
    try:
        output = link_output(plan)
    except (LinkFailed, Unsupported, MemoryError):  # `ld.linkspec` refuses each in words.
        return
    audit(plan, output)


@cache
def _parts(data, pattern):
    """The offsets in each section that fits, and without a pattern also in each header table."""
    if not data.startswith(ELF_MAGIC):
        return []
    file = read_elf("", data)
    stored = (s for s in file.sections if s.type != SHT.NOBITS and re.search(pattern, s.name))
    parts = [range(s.offset, s.offset + s.size) for s in stored]
    if not pattern:
        header = file.header
        parts += [range(header.phoff + header.phnum * header.phentsize or header.ehsize)] * 2
        parts += [range(header.shoff, header.shoff + header.shnum * header.shentsize)] * 2
    return [part for part in parts if part]


def damage(draw, data, pattern):
    """A small table is as likely to be hit as a large section."""
    if b"\0" not in data and not data.startswith(b"!<"):
        text = data.decode(errors="surrogateescape")
        return damaged_text(draw, text, words_of(text) or [""])
    parts = _parts(data, pattern)
    if data.startswith(b"BC"):  # The symbol table and its strings are the last blocks.
        parts = [range(len(data))[-500:]]
    return damaged_bytes(draw, data, draw.choice(parts) if parts else None)


def link_soundly(sample, spec, folder):
    """None unless the linker gets the spec right, and its outputs are small."""
    if spec.runtime == "libc":
        return None
    folder.mkdir()
    judgement = judge(Case(spec, *tools_of(sample), native=False), folder)
    if judgement.verdict not in (Verdict.PASS, Verdict.PARTIAL):
        return None
    outputs = [link.output for link in judgement.examination.links.values()]
    is_small = all(output and len(output) < LARGEST_OUTPUT for output in outputs)
    return Linked(sample, judgement) if is_small else None


def attempt(linked, targets, try_file, noticed, draw):
    path, link, sound = draw.choice(targets)
    try:
        path.write_bytes(damaged := damage(draw, sound, linked.sample.sections))
        noticed.append(try_file(linked, draw, link, damaged))
    finally:
        path.write_bytes(sound)


def campaign(sample, count, folder, files_of, try_file):
    """Makes `count` attempts. A failure names the spec and the seed."""
    failures, noticed = [], []
    share = count if sample.is_one_spec else ATTEMPTS_PER_SPEC
    for number in range(FIRST_SEED, FIRST_SEED + (1 if sample.is_one_spec else 20 + count)):
        name, spec = draw_spec(sample, random.Random(f"{sample} {number}"))
        linked = link_soundly(sample, spec, folder / str(number))
        if targets := linked and linked.targets(files_of(linked)):
            seeds = [f"{number}.{each}" for each in range(min(share, count))]
            found = failures_of(seeds, partial(attempt, linked, targets, try_file, noticed))
            failures += [f"{name}, {failure}" for failure in found]
            if not (count := count - len(seeds)):
                break
    assert not failures, "\n".join(failures)
    assert not count, "too few of these specs are linked rightly, and have something to damage"
    assert any(noticed) or len(noticed) < 100, "the damage does not reach the code under test"


@each_of(SHIPPED)
@rounds(5, 1200)
def test_inputs(sample, count, tmp_path):
    campaign(sample, count, tmp_path, Linked.inputs, Linked.try_input)


@each_of(SHIPPED)
@rounds(0, 1000)
def test_outputs(sample, count, tmp_path):
    campaign(sample, count, tmp_path, Linked.outputs, Linked.try_output)


@each_of(AIMED)
@rounds(5, 600)
def test_sections_of_inputs(sample, count, tmp_path):
    campaign(sample, count, tmp_path, Linked.inputs, Linked.try_input)


@each_of({name: sample for name, sample in AIMED.items() if name != "lto-symbols"})
@rounds(0, 500)
def test_sections_of_outputs(sample, count, tmp_path):
    campaign(sample, count, tmp_path, Linked.outputs, Linked.try_output)
