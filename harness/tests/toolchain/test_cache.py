import itertools
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from linkmodel.arch.x86_64 import X86_64
from linkspec.toolchain.build import prepare
from linkspec.toolchain.compiler import find_compiler
from spec_bench import MAIN, compiler, prepared, spec_of

COMPILERS = ["gcc", pytest.param("clang", marks=pytest.mark.needs("clang"))]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LINKSPEC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def build(tmp_path):
    """Builds in a new folder each time, and gives the bytes of main.o."""
    numbers = itertools.count()

    def build(text, cc="gcc"):
        folder = tmp_path / f"build={next(numbers)} x"
        prepared(text, folder, cc)
        return (folder / "main.o").read_bytes()

    return build


@pytest.fixture
def started(monkeypatch):
    commands = []
    real = subprocess.Popen

    def noting(argv, **options):
        commands.append(argv)
        return real(argv, **options)

    monkeypatch.setattr(subprocess, "Popen", noting)
    return commands


def includes(header, flags="", more=""):
    main = f"main.c: '#include {header}'"
    return f"runtime: none\ncflags: [{flags}]\nsources: {{{main}, {more}}}"


def header(path, word):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'char word[] = "{word}";')


@pytest.mark.parametrize("cc", COMPILERS)
def test_a_warm_hit_starts_no_process(build, started, cc):
    text = "runtime: libc\nsources: {main.c: '#include <stdio.h>', b.s: nop, c.S: nop}"
    cold = build(text, cc)
    started.clear()
    assert build(text, cc) == cold
    assert started == []


def test_only_the_changed_source_is_compiled_again(build, started):
    build("sources: {main.c: int a;, b.c: int b;}")
    started.clear()
    build("sources: {main.c: int a;, b.c: int c;}")
    assert [command[command.index("-c") + 1] for command in started] == ["b.c"]


@pytest.mark.parametrize("cc", COMPILERS)
def test_plain_sources_take_one_call(build, started, cc):
    build("sources: {main.c: int a;, b.c: int b;}", cc)
    assert len([command for command in started if "main.c" in command]) == 1


@pytest.mark.parametrize("cc", COMPILERS)
def test_sources_that_share_a_call_keep_their_own_headers(build, started, tmp_path, cc):
    header(tmp_path / "word.h", "first")
    text = includes("<word.h>", f"-I{tmp_path}", "b.c: int b;")
    build(text, cc)
    assert any({"main.c", "b.c"} <= set(command) for command in started)
    header(tmp_path / "word.h", "second")
    assert b"second" in build(text, cc)


def test_flags_are_in_the_key(build):
    text = "sources: {main.c: int WORD;}\ncflags: -DWORD="
    assert b"first" in build(text + "first")
    assert b"second" in build(text + "second")


@pytest.mark.parametrize("name", ["x.h", "x.c", "sub/x.h"])
def test_an_included_file_of_the_spec_is_in_the_key(build, name):
    for word in ("first", "second"):
        assert word.encode() in build(includes(f'"{name}"', more=f"{name}: int {word};"))


@pytest.mark.parametrize("cc", COMPILERS)
@pytest.mark.parametrize("flag", ["-I", "-isystem"])
def test_a_header_elsewhere_is_in_the_key(tmp_path, build, started, cc, flag):
    text = includes("<x.h>", f"'{flag}{tmp_path}/in c#$'")
    for word in ("first", "other"):
        header(tmp_path / "in c#$/x.h", word)
        assert word.encode() in build(text, cc)
    started.clear()
    build(text, cc)
    assert started == []


@pytest.mark.parametrize("cc", COMPILERS)
@pytest.mark.parametrize("there", ["", "early", "early/sub"])
def test_a_new_header_shadows_the_old_one(tmp_path, build, cc, there):
    (tmp_path / there).mkdir(parents=True, exist_ok=True)
    header(tmp_path / "late/sub/x.h", "late")
    flags = f"-I{tmp_path}/early, -I{tmp_path}/late"
    assert b"late" in build(includes('"sub/x.h"', flags), cc)
    header(tmp_path / "early/sub/x.h", "early")
    assert b"early" in build(includes('"sub/x.h"', flags), cc)
    assert b"own" in build(includes('"sub/x.h"', flags, "sub/x.h: int own;"), cc)


def test_a_new_source_shadows_an_included_one(tmp_path, build):
    header(tmp_path / "late/x.c", "late")
    assert b"late" in build(includes('"x.c"', f"-I{tmp_path}/late"))
    assert b"own" in build(includes('"x.c"', f"-I{tmp_path}/late", "x.c: int own;"))


@pytest.mark.parametrize("cc", COMPILERS)
@pytest.mark.parametrize(
    "source",
    ['main.s: .incbin "PATH"', 'main.S: .include "PATH"', r'main.c: asm(".incbin \"PATH\"");'],
)
def test_what_the_assembler_reads_is_never_stale(tmp_path, build, cc, source):
    for word in ("first", "other"):
        (tmp_path / "blob").write_text(f'.ascii "{word}"\n')
        text = "sources:\n  " + source.replace("PATH", f"{tmp_path}/blob")
        assert word.encode() in build(text, cc)


def test_flags_from_a_file_are_never_stale(tmp_path, build):
    for word in ("first", "other"):
        (tmp_path / "flags").write_text(f"-DWORD={word}")
        assert word.encode() in build(
            f"sources: {{main.c: int WORD;}}\ncflags: '@{tmp_path}/flags'"
        )


def test_the_compiler_and_its_environment_are_in_the_key(tmp_path, monkeypatch):
    def made(name, text):
        prepare(spec_of(text, tmp_path), tmp_path / name, find_compiler(str(wrapper), X86_64))
        return (tmp_path / name / "main.o").read_bytes()

    wrapper = tmp_path / "cc"
    for word in ("first", "second"):
        wrapper.write_text(f'#!/bin/sh\nexec {shutil.which("gcc")} -DWORD={word} "$@"\n')
        wrapper.chmod(0o755)
        assert word.encode() in made(word, "sources: {main.c: int WORD;}")
    for word in ("third", "fourth"):
        header(tmp_path / f"{word}-headers/x.h", word)
        monkeypatch.setenv("CPATH", str(tmp_path / f"{word}-headers"))
        assert word.encode() in made(word, includes("<x.h>"))


@pytest.mark.parametrize("cc", COMPILERS)
@pytest.mark.parametrize("source", ["main.c: char *f = __FILE__;", "main.s: nop"])
def test_objects_do_not_depend_on_the_folder(tmp_path, build, cache, cc, source):
    text = f"cflags: -g\nsources: {{{source}}}"
    first = build(text, cc)
    shutil.rmtree(cache)
    assert build(text, cc) == first
    assert bytes(tmp_path) not in first


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-40], lambda data: data[:-1] + bytes([data[-1] ^ 1])],
)
def test_a_damaged_entry_is_replaced(build, cache, started, damage):
    text = MAIN + "runtime: libc"
    sound = build(text)
    for entry in (path for path in cache.rglob("*") if path.is_file()):
        entry.write_bytes(damage(entry.read_bytes()))
    assert build(text) == sound
    started.clear()
    assert (build(text), started) == (sound, [])


def test_a_linker_that_writes_on_its_input_does_not_reach_the_cache(tmp_path, build):
    prepared(MAIN, tmp_path / "first")
    with (tmp_path / "first/main.o").open("r+b") as file:
        file.write(b"ruined")
    assert build(MAIN).startswith(b"\x7fELF")


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, build, monkeypatch):
    (tmp_path / "home").write_text("not a folder")
    monkeypatch.delenv("LINKSPEC_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert build(MAIN + "runtime: libc").startswith(b"\x7fELF")


def test_runs_share_the_cache_at_once(build, cache):
    compiler()
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(build, [MAIN] * 16))) == 1
    assert len([path for path in cache.rglob("*") if path.is_file()]) == 2
