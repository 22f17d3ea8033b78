"""`linkspec explain a.c b.c`. Each story's commands are typed, and must end as it says."""

import re

import pytest
from click.testing import CliRunner

from linkspec.cli.main import app
from running import OTHER_CPUS
from stand_ins import write_script
from suggestions import type_story

MAIN = "int part(void);\nint main(void) { return part() + 2; }\n"
PART = "int part(void) { return 40; }\n"
HELLO = '#include <stdio.h>\nint main(void) { printf("hi %d\\n", 1); return 3; }\n'
BARE, LIBC = "linkspec-start.o", "crt1.o"
STACK_NOTE = '.section .note.GNU-stack, "", @progbits\n'


@pytest.fixture
def explain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def tell(files, *words, status=0):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        before = contents()
        done = CliRunner().invoke(app, ["explain", *(words or files)])
        assert done.exit_code == status, done.output
        assert contents() == before
        assert not re.search("contradict|again:|linkspec repro|[Tt]he spec", done.output)
        return done.output

    return tell


def ends_with(story, status):
    assert f"The program exited with {status}." in story
    done = type_story(story)
    assert done.returncode == status, done.stderr
    return done.stdout


def test_a_program_that_needs_nothing_gets_the_bare_runtime(explain):
    story = explain({"a.c": MAIN, "b.c": PART})
    assert f"$ ld -o a.out {BARE} a.o b.o\n" in story
    ends_with(story, 42)


@pytest.mark.parametrize(
    "options", [(), ("--ldflags", "-pie"), ("--ldflags=-static",), ("--linker", "model")]
)
def test_printf_brings_in_the_c_library(explain, options):
    story = explain({"a.c": HELLO}, "a.c", *options)
    assert "| hi 1\n" in story
    assert ends_with(story, 3) == "hi 1\n"


@pytest.mark.parametrize(
    "text",
    [
        "int x; __attribute__((constructor)) void f(void) { x = 7; } int main(void) { return x; }",
        "__thread int x = 7; int main(void) { return x; }",
        "int getpid(void) __attribute__((weak)); int main(void) { return getpid ? 7 : 0; }",
    ],
)
def test_so_does_what_only_works_with_it(explain, text):
    story = explain({"a.c": text})
    assert LIBC in story
    ends_with(story, 7)


@pytest.mark.parametrize(
    "files",
    [
        {"a.s": f".globl _start\n_start: mov $7, %edi; mov $60, %eax; syscall\n{STACK_NOTE}"},
        {"a.c": "void _exit(int); void _start(void) { _exit(7); }"},
    ],
)
def test_a_program_with_its_own_start_gets_no_other(explain, files):
    story = explain(files)
    assert BARE not in story
    assert LIBC not in story
    ends_with(story, 7)


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({"a.c": MAIN}, "undefined: .*part"),
        ({"a.c": PART}, "undefined: .*main"),
        ({"a.c": MAIN, "b.c": PART, "c.c": PART}, "duplicate: .*part"),
        ({"a.c": HELLO, "b.c": MAIN + PART}, "duplicate: .*main"),
    ],
)
def test_a_link_that_must_fail_is_not_the_linker_s_fault(explain, files, error):
    story = explain(files)
    assert re.search(rf"This link must fail:\s+{error}", story)
    assert "the linker was right to refuse" in story
    assert "FAIL" not in story
    assert type_story(story).returncode == 1


def test_a_linker_that_carries_out_such_a_link_is_blamed(explain, tmp_path):
    write_script(tmp_path / "my ld", 'exec ld -z muldefs "$@"')
    files = {"a.c": MAIN, "b.c": PART, "c.c": PART}
    story = explain(files, *files, "--linker", "./my ld", status=1)
    assert "FAIL a.c b.c c.c" in story
    ends_with(story, 42)


def test_flags_and_options(explain):
    files = {
        "a.c": "#include <n.h>\nint x; double cbrt(double); int main(void) { return cbrt(N + x); }",
        "b.c": "int x;",
        "inc/n.h": "#define N SEVEN * 49 + 1",
    }
    words = ("a.c", "b.c", "--cflags", "-Iinc -DSEVEN=7")
    assert re.search(r"(?s)duplicate: .*undefined: |undefined: .*duplicate", explain(files, *words))
    ends_with(explain(files, *words, "--cflags=-fcommon", "--ldflags=-lm -Wl,-z,now"), 7)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("int main(void) { return *(volatile int *)0; }", "died of SIGSEGV"),
        ("int main(void) { return 127; }", "exited with 127"),
        ("int main(void) { for (;;); }", "did not end within"),
    ],
)
def test_any_ending_is_told_and_not_blamed(explain, text, told):
    assert f"The program {told}" in explain({"a.c": text})


def test_awkward_names_and_encodings(explain):
    files = {
        "app/my main.c": '\ufeff#include "../lib/n.h"\r\n#include "far.h"\r\n#include "in.c"\r\n'
        "int main(void) { return N + FAR + in() + one() + two() + three; }\r\n",
        "app/u.c": "int one(void) { return 1; }",
        "lib/u.c": "int two(void) { return 2; }",
        "lib/u.s": f'.data\r\n.globl three\r\nthree: .include "three.inc"\r\n{STACK_NOTE}',
        "other/far.h": "#define FAR 20",
    }
    unnamed = {
        "lib/n.h": "#define N 10\nint one(void), two(void); extern int three;",
        "app/in.c": "static int in(void) { return 4; }",
        "lib/three.inc": ".long 3\n",
    }
    story = explain(files | unnamed, *files)
    assert "feff" not in story
    ends_with(story, 40)
    assert explain({}, *files).count("40") > 0  # The typed commands overwrote no source.


def test_sources_outside_the_current_folder(explain, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    files = {"x y/a.c": MAIN, "x y/b.c": PART}
    ends_with(explain(files, "../x y/a.c", str(tmp_path / "x y/b.c")), 42)


@pytest.mark.needs("g++", "clang")
@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_cxx(explain, cc):
    files = {"a.cpp": "int main() { try { throw 7; } catch (int n) { return n; } }"}
    ends_with(explain(files, "a.cpp", "--cc", cc), 7)


@OTHER_CPUS
def test_another_cpu(explain, name):
    story = explain({"a.c": HELLO}, "a.c", "--arch", name)
    assert "| hi 1\n\nThe program exited with 3." in story
    assert type_story(story).returncode == 0  # The last command is the link.


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["bad.c"], "bad.c:1:"),
        (["lost.c"], "gone.h: No such file"),
        (["a.c", "b.c"], "there is no file b.c"),
        (["x.h"], "nothing to compile"),
        (["a.c", "x.o"], "name it in --ldflags"),
        (["a.c", "x.yaml"], "x.yaml does not have the suffix"),
        (["x.yaml", "x.yaml"], "takes one spec"),
        (["x.yaml", "--cflags=-O2"], "are for plain sources"),
        (["a.c", "--cflags=-o a.c"], "leave -o out"),
        (["a.c", "--cflags='"], "cannot split"),
        (["a.c", "--ldflags=-Map x.h"], "written outside"),
        (["a.c", "--ldflags=-o x"], "leave out `-o`"),
    ],
)
def test_bad_input(explain, words, said):
    files = {"a.c": MAIN, "bad.c": "@", "lost.c": '#include "gone.h"'}
    assert said in explain(files | dict.fromkeys(["x.h", "x.o", "x.yaml"], ""), *words, status=2)
