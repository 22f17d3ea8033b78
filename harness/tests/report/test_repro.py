import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from bench import DUPLICATE, LINKSPEC, RESOLVES, WEAK_THEN_STRONG, invoke, script, without
from linkspec.shipped import SPECS
from linkspec.spec.discover import find_specs
from linkspec.spec.load import load_spec

BFD = ("--against", "ld.bfd")
AWKWARD = r"""
title: "One line\ntouch injected # `touch injected`"
sources:
  "it's $(touch injected).c": |
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) { printf("%s%c", getenv("WORD"), 0); return CODE; }
  repro.sh: the user's own
runtime: libc
cflags: ["-DCODE=(3 * 2)"]
link: {"out/a=b *": ["it's $(touch injected).o"]}
run: {exit: 6, env: {WORD: "$(touch injected)\n'\\"}, stdout: "$(touch injected)\n'\\\0"}
"""


def repro(shop, spec, *options):
    if isinstance(spec, str):
        shop.write({"case.yaml": spec})
        spec = shop / "case.yaml"
    done = invoke("repro", spec, shop / "the case", *options)
    assert done.exit_code == 0, done.output
    return shlex.split(done.output)[-1]


def replay(shop, path, linker=""):
    return shop.run([path], check=False, env={"PATH": os.defpath, "LD": linker}, errors="replace")


def test_the_script_shows_the_fault_and_takes_another_linker(shop):
    path = repro(shop, RESOLVES, "--linker", script(shop, without("strong.o")), *BFD)
    assert "rule resolution.strong-beats-weak" in Path(path).read_text()
    done = replay(shop, path)
    assert (done.returncode, "WRONG: app should exit with 22" in done.stdout) == (1, True)
    script(shop, 'exec ld "$@"', "sound ld")
    for linker, status in [("ld -O1", 0), ("./sound ld", 0), ("./my-ld -O1", 1), ("nope", 125)]:
        assert replay(shop, path, linker).returncode == status


def test_a_link_that_must_fail(shop):
    path = repro(shop, DUPLICATE, "--linker", "ld {inputs} --output={output}")
    assert replay(shop, path).returncode == 0
    assert "should be refused: duplicate" in replay(shop, path, "ld -z muldefs").stdout


def test_a_specs_words_stay_text(shop):
    path = repro(shop, AWKWARD)
    done = replay(shop, path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert not list(shop.folder.rglob("injected"))
    assert (shop / "the case/repro.sh").read_text() == "the user's own"
    shop.write({"the case/repro_.expected": "something else"})
    assert replay(shop, path).returncode == 1


@pytest.mark.parametrize(
    "case",
    [
        "archives/thin",
        "dialect/archive-search",
        "got/rebind",
        "loader/weak-import-gone",
        "static/code-is-not-writable",
    ],
)
def test_shipped_cases_replay_twice(shop, case):
    path = repro(shop, SPECS / f"{case}.yaml")
    assert [replay(shop, path).returncode for _ in range(2)] == [0, 0]


@pytest.mark.campaign
@pytest.mark.parametrize("spec", find_specs([SPECS]), ids=lambda spec: spec.id)
def test_every_case_that_passes_replays(shop, spec):
    cpus = load_spec(spec.path).arch
    path = repro(shop, spec.path, "--arch", "x86_64" if "x86_64" in cpus else cpus[0])
    if "verdict was: pass" not in Path(path).read_text():
        pytest.skip("it does not pass with ld")
    done = replay(shop, path)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_users_files_are_overwritten_only_when_asked(shop):
    (shop / "the case").mkdir()
    shop.write({"case.yaml": RESOLVES, "elsewhere": "mine"})
    (shop / "the case/main.c").symlink_to(shop / "elsewhere")
    for target, said in [("the case", "--force"), ("elsewhere", "not a folder")]:
        done = invoke("repro", shop / "case.yaml", shop / target)
        assert (done.exit_code, said in done.output) == (2, True)
    assert os.listdir(shop / "the case") == ["main.c"]
    repro(shop, RESOLVES, "--force")
    assert (shop / "elsewhere").read_text() == "mine"


def test_a_spec_that_does_not_compile_leaves_nothing(shop):
    shop.write({"case.yaml": RESOLVES.replace("return 22", "return nothing")})
    done = invoke("repro", shop / "case.yaml", shop / "out")
    assert (done.exit_code, "nothing" in done.output, (shop / "out").exists()) == (2, True, False)


@pytest.mark.needs("git")
def test_the_recipe_for_git_bisect(shop):
    manual = (Path(__file__).parents[3] / "docs/regressions.md").read_text()
    (recipe,) = re.findall(r"```sh\n(#!/bin/sh\n.*?)```", manual, re.DOTALL)
    (shop / "project").mkdir()
    shop.write({"bisect.sh": recipe, "case.yaml": RESOLVES, "control.yaml": DUPLICATE})
    script(shop, f'exec {shlex.join(LINKSPEC)} "$@"', "linkspec")
    env = {**os.environ, "PATH": f"{shop.folder}:{os.environ['PATH']}"}

    def git(*words):
        who = ["-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false"]
        return shop.run(["git", "-C", "project", *who, *words], env=env).stdout

    def commit(message, body, build="cp ld.sh my-ld"):
        script(shop, f"# {message}\n{body}", "project/ld.sh")
        shop.write({"project/Makefile": f"all:\n\trm -f my-ld; {build}\n"})
        git("add", "ld.sh", "Makefile")
        git("commit", "-m", message)

    def step():
        command = ["sh", "../bisect.sh"]
        return subprocess.run(command, cwd=shop / "project", env=env, capture_output=True)

    git("init")
    commit("good", 'exec ld "$@"')
    for body, build in [("", "false"), ("", "true"), ("exit 1", "cp ld.sh my-ld")]:
        commit("cannot be judged", body, build)
        assert step().returncode == 125
    commit("good again", 'exec ld "$@"')
    commit("culprit", without("strong.o"))
    commit("later", without("strong.o"))
    git("bisect", "start", "HEAD", "HEAD~6")
    git("bisect", "run", "sh", "../bisect.sh")
    assert git("log", "-1", "--format=%s", "refs/bisect/bad") == "culprit\n"


def test_the_script_finds_a_linker_by_its_short_name_and_shows_a_failed_trial(shop):
    path = repro(shop, RESOLVES, "--linker", script(shop, without("strong.o")), *BFD)
    assert replay(shop, path, "bfd -O1").returncode == 0
    done = replay(shop, path, "ld --no-such-option")
    assert done.returncode == 125
    assert "+ ld --no-such-option -o repro.control" in done.stdout
    assert "unrecognized option" in done.stdout


@pytest.mark.needs("clang", "ld.lld")
def test_the_report_names_the_compiler_that_the_case_used(shop):
    faulty = script(shop, 'exec ld.lld "$@" -z execstack')
    repro(
        shop,
        WEAK_THEN_STRONG + "lto: clang\nrun: {exit: 22}",
        "--linker",
        faulty,
        "--against",
        "lld",
    )
    assert re.search("compiler: .*clang", (shop / "the case/repro.md").read_text())


def test_a_compiled_file_is_pointed_to_audit(shop):
    done = invoke("repro", "/bin/sh", shop / "bug")
    assert (done.exit_code, "linkspec audit --save" in done.output) == (2, True)


@pytest.mark.needs("ld.lld-22")
def test_a_refusal_that_hides_the_bug_is_not_called_correct(shop):
    path = repro(shop, SPECS / "relocations/relaxation-out-of-reach.yaml", "--linker=lld-22", *BFD)
    script(shop, 'case "$*" in *main.o*) exit 1 ;; esac; exec ld "$@"', "refuser")
    done = replay(shop, path, "./refuser")
    assert done.returncode == 0
    assert done.stdout.endswith("The link is refused, so this bug does not show.\n")
