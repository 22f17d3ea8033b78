"""Every suggested command is typed into a shell, in the folder where linkspec was started."""

import html
import os
import re
import sysconfig
from pathlib import Path

import pytest

from linkspec.toolchain.host import HOST_ARCH
from running import cpu
from stand_ins import write_script
from suggestions import commands_in, shell, type_story

SCRIPTS = Path(sysconfig.get_path("scripts"))
SPEC = """
title: A strong definition wins
vary: {numbers: {VALUE: 30..90}}
matrix: [{fixed: {}, pie: {KIND: -pie}}]
sources:
  main.c: "int level(void); int main(void) { return level(); }"
  weak.c: __attribute__((weak)) int level(void) { return 1; }
  strong.c: int level(void) { return VALUE; }
link: {out/app: KIND main.o weak.o strong.o}
run: {exit: VALUE}
"""
FORGETFUL = 'ld=$1; shift; for a; do shift; [ "$a" = strong.o ] || set -- "$@" "$a"; done; $ld "$@"'
LINKER = """--linker "'./my tools/ld' ld {inputs} -o {output}" """


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """linkspec is called by its path, as from a virtual environment that is not activated."""
    folder = tmp_path / "it's here"
    write_script(folder / "my tools/ld", FORGETFUL)
    (folder / "-my specs").mkdir()
    (folder / "-my specs/level.yaml").write_text(SPEC)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", os.defpath)
    return folder


def linkspec(line, status):
    done = shell(f"'{SCRIPTS}/linkspec' {line}")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def failure(output):
    """The first one, from its first finding to the command that repeats it."""
    return re.search(r"(?ms)^FAIL [^\n]*\n(.*?^  again: ([^\n]*))", output).groups()


def repeats(output):
    told, again = failure(output)
    done = shell(again)
    assert done.returncode == 1, done.stdout + done.stderr
    assert failure(done.stdout) == (told, again)
    return again


@pytest.mark.needs("clang")
def test_run_with_every_option_that_bears_on_a_case(home):
    (home / "my pins.yaml").write_text(linkspec("probe -j1", 0))
    options = "--cc 'clang -g' --seed 'a b' --dialect 'my pins.yaml' --timeout 30 --html page.html"
    again = repeats(linkspec(f"run './-my specs' -j1 -k pie {LINKER} {options}", 1))
    assert all(option in again for option in ("--cc", "--seed", "--dialect", "--timeout"))
    assert f"again: <code>{again}</code>" in html.unescape((home / "page.html").read_text())


@pytest.mark.parametrize("name", [cpu("aarch64" if HOST_ARCH != "aarch64" else "riscv64")])
def test_a_shipped_spec_on_another_cpu(name):
    linker = f"""--linker "'my tools/ld' {name}-linux-gnu-ld" """
    repeats(linkspec(f"explain resolution/strong-after-weak --arch {name} {linker}", 1))


def test_the_story_of_a_faulty_linker():
    story = linkspec(f"explain './-my specs/level.yaml+pie' --seed 3 {LINKER}", 1)
    repeats(story)
    assert "The program exited with 1." in story
    assert type_story(story).returncode == 1


@pytest.mark.parametrize(
    "case",
    [
        "plt/branch-tracking+lazy+pie --linker model",
        pytest.param("macho/lazy-pointer", marks=pytest.mark.needs("clang", "ld.lld")),
        pytest.param("pe/delay-load", marks=pytest.mark.needs("clang", "ld.lld")),
    ],
)
def test_the_story_of_a_shipped_spec(case):
    story = linkspec(f"explain {case}", 0)
    assert "cannot be done as a stage" not in story
    ran = commands_in(story)[-1].endswith("./app")
    done = type_story(story)
    assert done.returncode == (42 if ran else 0), done.stderr


def test_repro():
    said = linkspec(f"repro './-my specs/level.yaml+fixed' './-a bug' {LINKER}", 0)
    done = shell(said.partition("To see the case: ")[2])
    assert (done.returncode, "WRONG: out/app should exit" in done.stdout) == (1, True), done.stderr
    said = linkspec("repro plt/lazy-binding sound --linker model", 0)
    assert shell(said.partition("To see the case: ")[2]).returncode == 0


def test_fuzz(home):
    write_script(home / "my tools/no", "exit 1")
    options = "--scenarios 2 --seed 1 -j1 --timeout 30 --out './-my findings'"
    _, again = failure(linkspec(f"fuzz --linker 'my tools/no' {options}", 1))
    assert "--timeout" in again
    assert shell(again).returncode == 1


def test_the_link_that_an_audit_s_page_shows(home):
    (home / "sub dir").mkdir()
    (home / "sub dir/a.c").write_text("void _start(void) {}")
    build = """sh -c 'cd "sub dir" && gcc -c a.c && ld -o "my app" a.o'"""
    linkspec(f"audit --linker model --html page.html -- {build}", 0)
    (home / "sub dir/my app").unlink()
    line = re.search("link: <code>(.*?)</code>", (home / "page.html").read_text())[1]
    assert shell(html.unescape(line)).returncode == 0
    assert (home / "sub dir/my app").is_file()
