import os
import pickle
import shutil

import pytest

from linkmodel.arch.read import read_image
from linkmodel.arch.x86_64 import X86_64
from linkmodel.formats.archive import read_archive
from linkspec.toolchain.build import prepare
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.steps import make_archive
from spec_bench import MAIN, compiler, exit_status, linked, prepared, spec_of

COMPILERS = ["gcc", pytest.param("clang", marks=pytest.mark.needs("clang"))]
WITH_SYSROOT = pytest.param("gcc-15", marks=pytest.mark.needs("gcc-15"))
"""conda-forge's gcc has a C library of its own, and adds a run path to every link."""
INTERPRETER = ("-dynamic-linker", "/lib64/ld-linux-x86-64.so.2")
PRINTS = 'sources: {main.c: "#include <stdio.h>\\nint main(void) { return printf(\\"abc\\"); }"}\n'


def test_a_bare_static_link_has_nothing_but_the_output_and_the_start_object(tmp_path):
    build = prepared("sources: {b.c: '', a.s: '', x.h: ''}", tmp_path)
    assert [step.arguments for step in build.steps] == [
        ("-o", "app", "linkspec-start.o", "b.o", "a.o")
    ]
    assert build.own_files == {"b.c", "a.s", "x.h", "b.o", "a.o", "app"}


@pytest.mark.parametrize("cc", COMPILERS)
def test_the_start_object_passes_arguments_on_an_aligned_stack(tmp_path, cc):
    text = """
        sources:
          main.c: |
            int main(int argc, char **argv, char **envp) {
              if ((unsigned long)__builtin_frame_address(0) % 16) return 1;
              return argc + argv[1][0] - 'a' + envp[1][2] - '0';
            }
    """
    build = linked(text, tmp_path, cc)
    assert exit_status(build, "k", N="5") == 2 + 10 + 5
    assert exit_status(build, "k", "odd", N="5") == 3 + 10 + 5


@pytest.mark.parametrize(
    ("arguments", "has_interpreter", "has_start"),
    [
        ("-pie main.o", True, True),
        ("main.o lib/libx.so", True, True),
        ("main.o -Llib -lx", True, True),
        ("main.o -L lib -l:libx.so", True, True),
        ("@words", True, True),
        ("main.o script", True, True),
        ("main.o -Llib -Bstatic -lx", False, True),
        ("-static main.o lib/libx.so", False, True),
        ("-static -pie main.o", False, True),
        ("-pie --no-dynamic-linker main.o", False, True),
        ("-pie --dynamic-linker=/own main.o", False, True),
        ("-shared main.o lib/libx.so", False, False),
        ("-r main.o", False, False),
    ],
)
def test_what_is_added_to_a_bare_link(tmp_path, arguments, has_interpreter, has_start):
    text = f"""
        sources: {{main.s: '', words: -pie main.o, script: INPUT(lib/libx.so)}}
        link: {{lib/libx.so: -shared main.o, lib/libx.a: main.o, out: '{arguments}'}}
    """
    added = INTERPRETER * has_interpreter + ("linkspec-start.o",) * has_start
    step = prepared(text, tmp_path).steps[-1]
    assert step.arguments == ("-o", "out", *added, *arguments.split())
    assert step.own_arguments == tuple(arguments.split())


def test_pic_follows_the_steps_that_use_an_object(tmp_path):
    text = """
        cflags: -DALL
        sources:
          {fixed.s: '', pie.s: '', both.s: '', member.s: '', part.s: '', idle.s: '',
           own.s: {text: '', cflags: -fno-pic}}
        link:
          libm.a: member.o
          joined.o: -r part.o
          libx.so: -shared both.o own.o joined.o -L. -lm
          moving: -pie pie.o both.o libx.so
          app: fixed.o pie.o libx.so
    """
    commands = {c.object: c.command[1:-4] for c in prepared(text, tmp_path).compilations[1:]}
    pinned = ("-O0", "-fno-common", "-fno-stack-protector")
    assert commands.pop("own.o") == (*pinned, "-fPIC", "-DALL", "-fno-pic")
    assert {name: flags[3] for name, flags in commands.items()} == {
        **dict.fromkeys(["fixed.o", "idle.o"], "-fno-pic"),
        **dict.fromkeys(["both.o", "member.o", "part.o"], "-fPIC"),
        "pie.o": "-fPIE",
    }


@pytest.mark.parametrize(("cflags", "is_protected"), [("''", False), ("-fcf-protection", True)])
def test_only_the_spec_turns_on_control_flow_protection(tmp_path, cflags, is_protected):
    prepared(
        f"sources: {{main.c: 'int main(void) {{ return 0; }}'}}\ncflags: {cflags}",
        tmp_path,
        "gcc -fcf-protection",
    )
    endbr64 = bytes.fromhex("f30f1efa")
    assert (endbr64 in (tmp_path / "main.o").read_bytes()) == is_protected


@pytest.mark.parametrize("cc", [*COMPILERS, WITH_SYSROOT])
@pytest.mark.parametrize("mode", ["", "-pie", "-static", "-static -pie"])
def test_libc_runtime(tmp_path, cc, mode):
    build = linked(f"{PRINTS}runtime: libc\nlink: {{app: {mode} main.o}}", tmp_path, cc)
    assert exit_status(build) == 3
    image = read_image("app", (tmp_path / "app").read_bytes())
    assert image.needed == (() if "static" in mode else ("libc.so.6",))
    assert (image.interpreter is None) == ("static" in mode)
    before = build.steps[0].arguments[: build.steps[0].arguments.index("main.o")]
    assert not [w for w in before if w.startswith(("--as-needed", "--build-id", "--hash", "-plug"))]


@pytest.mark.needs("musl-gcc")
@pytest.mark.parametrize("mode", ["", "-pie", "-static", "-static -pie"])
def test_musl_runtime(tmp_path, mode):
    text = f"{PRINTS}runtime: libc\nloader: musl\nlink: {{app: {mode} main.o}}"
    assert exit_status(linked(text, tmp_path)) == 3
    interpreter = read_image("app", (tmp_path / "app").read_bytes()).interpreter
    assert interpreter == (None if "static" in mode else "/lib/ld-musl-x86_64.so.1")


@pytest.mark.needs("g++")
@pytest.mark.parametrize("cc", [*COMPILERS, WITH_SYSROOT])
@pytest.mark.parametrize("mode", ["-pie", "-static"])
def test_cxx_in_an_archive_brings_its_library(tmp_path, cc, mode):
    text = f"""
        runtime: libc
        sources:
          main.cc: 'int main() {{ try {{ throw 5; }} catch (int n) {{ return n; }} }}'
        link: {{libmain.a: main.o, app: {mode} libmain.a}}
    """
    assert exit_status(linked(text, tmp_path, cc)) == 5


def test_stages_are_made_when_they_are_spoken_of(tmp_path):
    text = """
        sources: {a.c: "#define N 5\\nint n = N;", b.S: "#define N 6\\n.byte N", c.c: ''}
        expect: {a.i: {contains: x}, b.s: {contains: x}}
        when: [{dialect: {comdat: last}, expect: {a.s: {contains: x}}}]
    """
    prepared(text, tmp_path)
    assert "int n = 5;" in (tmp_path / "a.i").read_text()
    assert ".long" in (tmp_path / "a.s").read_text()
    assert ".byte 6" in (tmp_path / "b.s").read_text()
    assert not (tmp_path / "c.i").exists()


def test_archives(tmp_path):
    text = """
        sources: {a/x.c: int a;, b/x.c: int b;}
        link: {two.a: a/x.o b/x.o, bare.a: --no-index a/x.o, thin.a: --thin a/x.o, none.a: []}
    """
    build = linked(text, tmp_path)
    first = (tmp_path / "two.a").read_bytes()
    assert read_archive("two.a", first, None).index == (("a", 0), ("b", 1))
    assert read_archive("bare.a", (tmp_path / "bare.a").read_bytes(), None).index is None
    assert (tmp_path / "thin.a").read_bytes().startswith(b"!<thin>")
    os.utime(tmp_path / "a/x.o", (1, 1))
    make_archive(build.steps[0], tmp_path)
    assert (tmp_path / "two.a").read_bytes() == first


@pytest.mark.parametrize("cc", COMPILERS)
def test_a_source_that_does_not_compile_gives_the_compilers_words(tmp_path, cc):
    with pytest.raises(BuildError, match=r"(?s)x\.c does not compile.*x\.c:1:.*nowhere") as caught:
        prepared("sources: {x.c: int x = nowhere;}", tmp_path, cc)
    assert "search starts here" not in str(caught.value)


@pytest.mark.parametrize(
    ("cc", "package"),
    [("clang-99", "clang-99"), ("/no/cc", "gcc"), ("vax-linux-gnu-gcc -O", "gcc-vax-linux-gnu")],
)
def test_a_missing_compiler_names_its_package(cc, package):
    with pytest.raises(MissingTool) as caught:
        find_compiler(cc, X86_64)
    assert pickle.loads(pickle.dumps(caught.value)).package == package


@pytest.mark.parametrize("cc", ["true", "false", "", "'gcc"])
def test_what_is_no_compiler_is_refused(cc):
    with pytest.raises(BuildError):
        find_compiler(cc, X86_64)


def test_a_missing_cxx_compiler_names_its_package(tmp_path):
    wrapper = tmp_path / "only c"
    answer = '[ "$1" = -print-prog-name=cc1plus ] && exec echo cc1plus'
    wrapper.write_text(f'#!/bin/sh\n{answer}\nexec {shutil.which("gcc")} "$@"\n')
    wrapper.chmod(0o755)
    with pytest.raises(MissingTool, match=r"package: g\+\+"):
        prepared("sources: {x.cc: ''}", tmp_path, str(wrapper))


def test_a_missing_ar_names_its_package(tmp_path, monkeypatch):
    found = pickle.loads(pickle.dumps(compiler()))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MissingTool, match=r"^ar .*binutils"):
        prepare(spec_of(MAIN + "link: {x.a: main.o}", tmp_path), tmp_path, found)
