"""Random firmware scripts. A real linker's link by one draws no finding, and nor does the model's.

These scripts need not give a program that runs, so they can use all that `linkspec fuzz` cannot.
"""

import random
import shlex

import pytest

from audited import dialect_of
from linkmodel.ld import run
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkmodel.link.variance.dialect import pinned
from linkspec.backends.auditor import Attempt, Request
from linkspec.backends.elf.auditor import AUDITOR
from linkspec.judge.link import examine_link
from linkspec.toolchain.process import Finished
from workshop import Workshop

PART = """
.section .text.{n},"ax"; .balign {align}; .globl f_{n}; f_{n}: mov $d_{n}, %eax; mov $s_{n}, %ecx
  mov $z_{n}, %edx; mov $r_{n}, %esi; mov $c_{n}, %edi; ret
.section .rodata.{n},"a"; .balign {align}; r_{n}: .ascii "constant {n}"
.section .rodata.str1.1,"aMS",@progbits,1; s_{n}: .asciz "shared words"; .asciz "own {n}"
.section .data.{n},"aw"; .balign {align}; .globl d_{n}; d_{n}: .long f_{n}; .ascii "data{n}"
.section .bss.{n},"aw",@nobits; .balign {align}; z_{n}: .zero 13
.section .extra,"aw"; .ascii "extra {n}"
.comm c_{n}, 6, 2
"""
START = ".globl _start; _start: call f_a; call f_b; call f_c; call f_d\n.data; .quad mark0, mark1"
SOURCES = {"start.s": START} | {
    f"{n}.s": PART.format(n=n, align=align) for n, align in zip("badc", (4, 1, 16, 2), strict=True)
}
INPUTS = "start.o b.o a.o libparts.a"


class Draw(random.Random):
    def maybe(self, *texts, odds=0.25):
        return self.choice(texts) if self.random() < odds else ""

    def mark(self):
        self.marks = getattr(self, "marks", 0) + 1
        return f"mark{self.marks - 1}"

    def statement(self, is_inside):
        moves = [". = ALIGN(4);", ". = ALIGN(32);", ". += 5;", ". = (. + 7) & ~7;"]
        values = [".", ".", "ALIGN(16)", ". + 3", "ABSOLUTE(.)", "f_a + 1", ". - d_a", "12"]
        values += ["SIZEOF(.text)", "ADDR(.text) + SIZEOF(.text)", "LOADADDR(.data)"]
        data = ["LONG(0x11223344)", "BYTE(7)", "LONG(f_b)", "FILL(0x5a5b5c5d)"] if is_inside else []
        kind = self.random()
        if kind < 0.5:
            return f"{self.mark()} = {self.choice(values)};"
        return self.choice(moves + data)

    def statements(self, is_inside, odds=0.4):
        return " ".join(self.statement(is_inside) for _ in range(2) if self.random() < odds)

    def section(self, name, place, has_zeros=False):
        pattern = self.choice([f"{name} {name}.*", f"{name}*", f"SORT({name}*)"])
        if self.random() < 0.15:
            pattern = f"SORT_BY_ALIGNMENT({name}*)"
        rules = [self.maybe(f"*a.o({name}.*)", f"*(EXCLUDE_FILE(*b.o) {name}.*)"), f"*({pattern})"]
        rules += [self.maybe("*(COMMON)", odds=0.7)] if has_zeros else []
        body = " ".join(f"{self.statements(not has_zeros)} {rule}" for rule in rules)
        head = self.maybe("(NOLOAD)") if has_zeros else ""
        attributes = self.maybe("ALIGN(8)", "ALIGN(64)", "SUBALIGN(4)", "SUBALIGN(32)")
        fill = self.maybe("=0xff,", "=0x01020304,")
        last = self.statements(not has_zeros)
        return f"{name} {head} : {place[0]} {attributes} {{ {body} {last} }} {place[1]} {fill}"

    def script(self):
        has_regions = self.random() < 0.6
        rom, ram = (("", "> rom"), ("", "> ram")) if has_regions else (("", ""), ("", ""))
        copied = [("AT(0x8010000)", ram[1]), ram]
        copied += [("", "> ram AT> rom")] * 4 if has_regions else []
        extras = [ram, ("", "> ram AT> rom")] if has_regions else [ram]
        lines = [". = 0x8000000;", self.section(".text", rom)]
        lines.append(self.maybe(self.section(".rodata", rom), odds=0.85))
        lines.append(self.maybe(f".empty : {{ {self.statements(False)} *(.none) }} {rom[1]}"))
        lines += [
            "" if has_regions else ". = 0x20000000;",
            self.section(".data", self.choice(copied)),
        ]
        later = [self.section(".bss", ram, True)]
        later.append(self.maybe(self.section(".extra", self.choice(extras)), odds=0.7))
        self.shuffle(later)
        lines += [
            *later,
            self.maybe(f".stack : {{ . += 0x100; }} {ram[1]}", ".notes 0 : { *(.notes) }"),
        ]
        body = "\n".join(f"{line} {self.statements(False, 0.15)}" for line in lines)
        memory = """MEMORY {
          rom (rx) : ORIGIN = 0x8000000, LENGTH = 1M
          ram (rwx) : ORIGIN = 0x20000000, LENGTH = 1M
        }"""
        defaults = "PROVIDE(mark0 = 1); PROVIDE(mark1 = 2);"
        return f"ENTRY(_start) {memory if has_regions else ''} SECTIONS {{\n{body}\n}} {defaults}"


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("scripts"))
    shop.compile(SOURCES)
    shop.run("ar rcs libparts.a d.o c.o")
    return shop


def findings_for(shop, linker, dialect, seed):
    draw = Draw(seed)
    shop.write({"app.ld": draw.script()})
    arguments = shlex.split(f"{draw.maybe('--gc-sections')} -T app.ld {INPUTS} -o app")
    request = Request(arguments, shop.folder, read_from_disk)
    (shop / "app").unlink(missing_ok=True)
    if linker == "model":
        status = run(arguments, shop.folder).status
    else:
        status = shop.run([linker, *arguments], check=False).returncode
    try:
        plan = make_plan(parse_command(*request), dialect)
    except (LinkFailed, Unsupported) as stop:
        plan = stop
    finished, output = Finished(status, None, b"", b""), read_from_disk(shop / "app")
    return examine_link(Attempt(AUDITOR, request, finished, output), plan).findings


@pytest.mark.parametrize(
    "seeds", [range(20), pytest.param(range(20, 1000), marks=pytest.mark.campaign)]
)
@pytest.mark.parametrize(
    "linker", ["model", "ld.bfd", pytest.param("ld.lld-22", marks=pytest.mark.needs("ld.lld-22"))]
)
def test_a_right_link_by_a_random_script_draws_no_finding(parts, linker, seeds):
    dialect = pinned() if linker == "model" else dialect_of(linker)
    found = {seed: findings_for(parts, linker, dialect, seed) for seed in seeds}
    assert {seed: findings[0].message for seed, findings in found.items() if findings} == {}
