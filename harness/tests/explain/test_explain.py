"""`linkspec explain`. Its numbers are held against the real files, as binutils reads them."""

import re
import shlex
import sys
from functools import partial

import pytest
from click.testing import CliRunner

from linkmodel.arch import ARCHES
from linkspec.cli.main import app
from linkspec.toolchain.host import gnu_tool
from running import OTHER_CPUS, cpu
from workshop import LINKERS

LAZY = """
title: A call through the PLT
runtime: libc
sources:
  greet.c: |
    #include <stdio.h>
    int calls;
    void greet(void) { printf("hello %d\\n", ++calls); }
    void part(void) {}
  main.c: |
    void greet(void), part(void);
    int main(int argc, char **argv) { greet(); greet(); if (argc > 9) part(); return 0; }
link:
  libgreet.so: -shared -z lazy greet.o
  app: -pie -z lazy main.o libgreet.so
run: {exit: 0}
"""
STATIC = """
title: Weak and strong
sources:
  main.c: |
    int level(void), side(void);
    int table[3] = {1, 2, 3}, *last = &table[2];
    int main(void) { return level() + side() + *last; }
  weak.c: __attribute__((weak)) int level(void) { return 11; }
  strong.c: int level(void) { return 22; }
  side.c: int side(void) { return 6; }
  spare.c: int spare(void) { return 0; }
link:
  libs.a: side.o spare.o
  app: main.o weak.o strong.o libs.a
run: {exit: 31}
"""
SUM = re.compile(
    r"  (\S+)\+(0x\w+)  R_\w+  (\S+)\n +[^=\n]+ = (.+) = (\S+)\n +stored at (\w+), [^:]+: (.+)"
)


def explain(shop, text, *options, status=0):
    shop.write({"case.yaml": text})
    done = CliRunner().invoke(app, ["explain", str(shop / "case.yaml"), *options])
    assert done.exit_code == status, done.output
    return done.output


def repeat_build(shop, story):
    """Type the story's own commands, as a student would."""
    for name, text in re.findall(r"^(\w+\.c)\n((?:  \|.*\n)+)", story, re.MULTILINE):
        shop.write({name: re.sub(r"(?m)^  \| ?", "", text)})
    chapters = story.partition("1. Preprocess")[2].replace("\\\n", "")
    for line in re.findall(r"^  \$ (.*)", chapters, re.MULTILINE):
        ran = shop.run(line, check="./app" not in line)
    return ran


def sums(story):
    """Checks each sum, and yields its symbol, its first term, the address and the bytes."""
    for _, _, symbol, terms, result, place, stored in SUM.findall(story):
        numbers = re.findall(r"(?:([+-]) )?\(?(-?0x\w+)", terms)
        field = bytes.fromhex(stored)
        assert sum(int(n, 16) * int(f"{sign}1") for sign, n in numbers) == int(result, 16)
        assert int.from_bytes(field, "little", signed=True) == int(result, 16)
        yield symbol, int(numbers[0][1], 16), int(place, 16), field


def has_row(story, *cells):
    return any(re.split(r"  +", line.strip()) == list(cells) for line in story.splitlines())


@pytest.mark.parametrize("linker", LINKERS)
def test_a_lazy_call_from_source_to_slot(shop, linker):
    story = explain(shop, LAZY, "--linker", linker)
    assert repeat_build(shop, story).stdout == "hello 1\nhello 2\n"
    assert f"preprocess: greet.i has {(shop / 'greet.i').read_text().count(chr(10)):,} l" in story
    assert f"assemble: main.o has {(shop / 'main.o').stat().st_size:,} bytes" in story

    chapter, image = story.partition("Link app")[2], shop.image("app")
    fields = list(sums(chapter))
    assert [symbol for symbol, *_ in fields] == ["greet", "greet", "part"]
    assert all(image.read(place, 4) == field for *_, place, field in fields)
    relocations = shop.run("readelf -rW app").stdout
    slot = int(re.search(r"(\w+) .*JUMP_SLOT.* greet", relocations)[1], 16)
    stub = fields[0][1]
    code = shop.run(f"objdump -d --start-address={stub} --stop-address={stub + 16} app").stdout
    assert f"# {slot:x} " in code
    assert re.search(rf"the PLT entry for greet\n +{stub:#x} ", chapter)
    assert f"; {slot:#x}: the slot for greet" in chapter
    assert f"until it is bound the slot holds {image.word(slot):#x}" in chapter
    assert "GOT[2], the resolver" in chapter

    assert has_row(story, "app", hex(slot), "JUMP_SLOT", "greet", "lazy")
    assert has_row(story, "1", "app", hex(slot), "greet", "lazy", "greet in libgreet.so")
    assert re.findall(r"(?m)^  \d +\S+ +0x\w+ +(\w+) +lazy", story) == ["greet", "printf"]
    assert re.search(r"libgreet.so +0x\w+ +\d +RX +shared", story)
    assert re.search(r"app +0x\w+ +\d +RW +copied +GOT", story)
    assert "__libc_start_main" not in story
    assert story.endswith(f"PASS case   {linker}\n")


PAIRS = """
title: Pairs and stubs
sources:
  lib.c: int greet(void) { return 1; }
  main.c: |
    int greet(void), table[3] = {1, 2, 3};
    int fake(void) { return 4; }
    int work(void) { return greet(); }
    int main(void) { return greet() + work() + table[2]; }
link:
  lib.so: -shared lib.o
  app: -pie -z lazy main.o lib.so
run: {exit: 8, rebind: [{at: enter work, slot: greet, to: fake}]}
"""


@OTHER_CPUS
def test_the_story_on_another_cpu(shop, name):
    story = explain(shop, PAIRS, "--arch", name)
    tool = partial(gnu_tool, arch=ARCHES[name])
    repeat_build(shop, story.partition("Load and run")[0])
    chapter, image = story.partition("Link app")[2], shop.image("app")
    assert "could not be traced" not in story
    assert not re.search(r"local +\$[xdat]", story)
    for terms, result in re.findall(r"(?m)^ +[^=\n]+ = (.+) = (\S+)$", chapter):
        assert eval(terms, {"Page": lambda address: address & ~0xFFF}) == int(result, 16)
    stores = re.findall(r"stored at (\w+).*: (.+)", chapter)
    listed = re.findall(r"(?m)^ {6}(0x\w+)  ((?:\w\w )+)", chapter)
    assert len(stores) > 1 < len(listed)
    for place, code in (*stores, *listed):
        assert image.read(int(place, 16), len(code.split())) == bytes.fromhex(code)
    stub = re.search(r"0*(\w+) <greet@plt>:", shop.run(f"{tool('objdump')} -d app").stdout)[1]
    assert re.search(rf"the PLT entry for greet\n +0x{stub} ", chapter)
    assert f"; {image.plt_relocations[0].offset:#x}: the slot for greet" in chapter
    assert f"GOT[{ARCHES[name].reserved_words.resolver}], the resolver" in chapter
    assert "At `enter work`, app's slot for greet was pointed at fake." in story
    assert re.search(r"JUMP_SLOT +greet +fake in app", story)


@pytest.mark.parametrize("name", [cpu("aarch64"), cpu("riscv64")])
def test_the_parts_of_a_split_address_add_up(shop, name):
    story = explain(
        shop, STATIC.replace("main.o weak", "--no-relax -z norelro main.o weak"), "--arch", name
    )
    parts = re.findall(r"(?s)text\S+  R_\w+  last\n.*?supplies (\S+)\n +stored at (\w+)", story)
    page = int(parts[0][1], 16) & ~0xFFF if name == "aarch64" else 0
    last = re.search(r"leads to (0x\w+)  last in", story)[1]
    assert page + sum(int(part, 16) for part, _ in parts) == int(last, 16)


def test_who_won_and_why(shop):
    story = explain(shop, STATIC)
    assert re.search(
        r"level -> strong.o \(strong\)\s+not weak.o \(weak\)\s+rule resolution.strong-beats-weak",
        story,
    )
    assert has_row(story, "libs.a(side.o)", "extracted: main.o needs side")
    assert re.search(r"libs.a\(spare.o\) +left out", story)
    assert has_row(story, ".data+0x0", "12", "global", "object", "table")
    assert has_row(story, ".data+0x10", "R_X86_64_64", "8", "table")
    first_terms = {symbol: term for symbol, term, *_ in sums(story)}
    placed = {
        row[1]: int(row[0], 16) for row in re.findall(r"(0x\w+) +\d+ +R\w* +(\S+:\S+)", story)
    }
    assert first_terms == {
        "level": placed["strong.o:.text"],
        "side": placed["libs.a(side.o):.text"],
        "table": placed["main.o:.data"],
        "last": placed["main.o:.data"] + 16,
    }
    assert "The program exited with 31." in story


@pytest.mark.needs("g++")
def test_mangled_names_relaxation_and_the_loader_s_share(shop):
    text = """
title: C++
cflags: -fno-plt
sources:
  main.cc: "namespace geo { int area(int); } int x, *p = &x; int main() { return geo::area(*p); }"
  geo.cc: "namespace geo { int area(int side) { return side; } }"
link: {app: -pie main.o geo.o}
run: {exit: 0}
"""
    story = explain(shop, text)
    assert "_ZN3geo4areaEi [geo::area(int)] -> geo.o (strong)" in story
    assert re.search(
        r"relaxed: .*\n +was:  call qword ptr \[rip \+ field\]\n +code: .*call 0x", story
    )
    x = re.search(r"(0x\w+) +4 +RW +main.o:.bss", story)[1]
    assert f"R_X86_64_RELATIVE has it store the load address + {x} at" in story


def test_a_link_that_must_fail(shop):
    text = """
title: Two strong
sources: {main.c: "int limit = 1; int main(void) { return limit; }", other.c: int limit = 2;}
expect: {app: {error: {kind: duplicate, symbol: limit}}}
"""
    story = explain(shop, text)
    assert "limit -> an error, see below" in story
    assert re.search(r"This link must fail:\s+duplicate: .*main.o.*other.o\s+rule resol", story)
    assert re.search(r"The linker exited with 1, saying:\n(  \|.*\n)*  \|.*limit", story)


@pytest.mark.parametrize(
    ("script", "told"),
    [
        ("open('app', 'w').write('junk')", "cannot be started"),
        (
            "import subprocess, sys; subprocess.run(['ld', *sys.argv[1:]]); "
            "file = open('app', 'r+b'); file.seek(18); file.write(b'?!'); file.close()",
            "is for an unknown CPU",
        ),
        ("print('\\x1b[2J'); raise SystemExit(3)", "| \\x1b[2J"),
        (
            "import os, sys; args = [a for a in sys.argv[1:] if a != 'strong.o']; "
            "os.execvp('ld', ['ld', *args])",
            "The program exited with 20.",
        ),
    ],
)
def test_a_wrong_linker_s_story_ends_in_its_findings(shop, script, told):
    shop.write({"linker.py": script})
    linker = shlex.join([sys.executable, str(shop / "linker.py")])
    story = explain(shop, STATIC, "--linker", linker, status=1)
    assert told in story
    assert "FAIL case" in story
    assert "\x1b" not in story


def test_bad_input(shop):
    assert "case.yaml:2" in explain(shop, "title: x\nsorces: {}\n", status=2)
    assert "no-such-ld" in explain(shop, STATIC, "--linker", "no-such-ld", status=2)
    assert "ERROR case" in explain(shop, "title: x\nsources: {a.c: '@'}\nrun: {exit: 0}", status=2)
    for path in (shop.folder, shop / "missing.yaml"):
        done = CliRunner().invoke(app, ["explain", str(path)])
        assert (done.exit_code, str(path) in done.output) == (2, True)


def test_a_run_is_explained_as_far_as_the_output_can_be_read(shop):
    """The linker turns DT_PLTRELSZ, of two relocations, into DT_DEBUG."""
    script = (
        "import pathlib, struct, subprocess, sys; subprocess.run(['ld', *sys.argv[1:]]); "
        "path = pathlib.Path(sys.argv[2]); old, new = (struct.pack('QQ', n, 48) for n in (2, 21)); "
        "path.write_bytes(path.read_bytes().replace(old, new))"
    )
    story = explain(shop, LAZY, "--linker", shlex.join([sys.executable, "-c", script]), status=1)
    assert "lacks DT_PLTRELSZ" in story.partition("Load and run")[2].partition("Verdict")[0]
