import os
import signal
import subprocess
import sys

import pytest

from bench import LINKSPEC, invoke, script
from fuzzing import scenarios_of
from linkspec.generate import jobs, search
from linkspec.generate.scenario import Definition, File, Input, Scenario, Use
from linkspec.toolchain.linker import find_linker

# A fault in nearly every link, so that a few scenarios are enough.
EXECUTABLE_STACK = 'exec ld "$@" -z execstack'
PLAIN = Scenario(
    File("main", uses=(Use("fn1"),)),
    (Input((File("a", (Definition("fn1", "a"), Definition("var1", "b"))),), "archive"),),
    shows_tags=True,
)


@pytest.fixture
def plain(monkeypatch):
    """Scenarios in which GNU ld has no bug of its own, whatever its version."""
    monkeypatch.setattr("linkspec.generate.jobs.draw_batch", lambda *_: [PLAIN] * 8)


def fuzz(shop, linker, *options, scenarios=3):
    common = ("--seed", 1, "--out", shop / "out", "--scenarios", scenarios, "-j2")
    return invoke("fuzz", "--linker", linker, *common, *options)


def saved(shop):
    return sorted(path.name for path in (shop / "out").glob("*"))


def test_a_sound_linker_is_green_and_leaves_no_files(shop):
    done = fuzz(shop, "model", scenarios=10)
    assert done.exit_code == 0, done.output
    assert "in 10 scenarios of seed 1" in done.output
    assert "a second; " in done.output
    assert not (shop / "out").exists()


def test_shrinking_keeps_a_case_that_another_linker_gets_right(shop, plain, monkeypatch):
    """The other linker has the same fault, but only in a link that has no archive."""
    body = f'case "$*" in *liba.a*) exec ld "$@";; esac; {EXECUTABLE_STACK}'
    other = find_linker(script(shop, body, "other-ld"))
    monkeypatch.setattr("linkspec.toolchain.installed.other_linkers", lambda *_: [other])
    assert fuzz(shop, script(shop, EXECUTABLE_STACK), scenarios=1).exit_code == 1
    assert invoke("run", shop / "out", "--linker", other.name).exit_code == 0


def test_a_failure_is_saved_small_and_can_then_be_set_aside(shop, plain):
    linker, known = script(shop, EXECUTABLE_STACK), shop / "known.yaml"
    assert fuzz(shop, linker).exit_code == 1
    (name,) = saved(shop)
    assert name.startswith("structure.stack")
    assert len((shop / "out" / name).read_text().splitlines()) <= 15
    again = invoke("run", shop / "out", "--linker", linker)
    assert again.exit_code == 1
    assert f"rule {name.removesuffix('.yaml')}:" in again.output
    assert invoke("run", shop / "out", "--linker", "ld").exit_code == 0

    invoke("run", shop / "out", "--linker", linker, "--known", known, "--update")
    done = fuzz(shop, linker, "--known", known)
    assert (done.exit_code, saved(shop)) == (0, [name])
    assert "set aside" in done.output
    assert fuzz(shop, linker, "--known", known, "--strict", scenarios=1).exit_code == 1


def test_each_of_several_linkers_is_judged_on_its_own_links(shop, plain):
    done = fuzz(shop, "ld", "--linker", script(shop, EXECUTABLE_STACK), "--linker", "model")
    (folder,) = saved(shop)
    assert (done.exit_code, folder.endswith("my-ld")) == (1, True)
    assert [path.name for path in (shop / "out" / folder).iterdir()] == ["structure.stack.yaml"]
    assert done.output.count("0 rules broken in 3 scenarios") == 2


def test_a_known_bug_is_saved_once_and_is_no_news(shop, monkeypatch, plain):
    linker = script(shop, '[ "$1" = --version ] && exec echo my-ld 1.0; kill -SEGV $$')
    (shop / "shipped").mkdir()
    monkeypatch.setattr("linkspec.generate.bugs.FOLDER", shop / "shipped")
    bug = "{reason: It crashes., signatures: {program: 'link.ends-cleanly: ...died of SIGSEGV'}}"
    text = f"linker: my-ld\ntried: [1]\nversions: 1\narch: x86_64\nbugs: {{crash: {bug}}}"
    shop.write({"shipped/my.yaml": text})
    done = fuzz(shop, linker)
    assert (done.exit_code, saved(shop)) == (0, ["known-crash.yaml"])
    assert "known: It crashes." in done.output
    assert "known, met 3 times: crash" in done.output
    assert fuzz(shop, linker, "--strict", scenarios=1).exit_code == 1


def test_a_worker_that_dies_is_our_error_and_the_search_goes_on(shop, monkeypatch):
    first, real = scenarios_of(1, 8)[0], jobs.try_on_all
    monkeypatch.setattr(jobs, "try_on_all", lambda b, s: os._exit(9) if s == first else real(b, s))
    done = fuzz(shop, "model")
    assert (done.exit_code, saved(shop)) == (2, [f"error-{search.LOST}.yaml"])
    assert "in 2 scenarios" in done.output


def test_a_linker_that_hangs_does_not_hold_up_the_end(shop):
    linker = script(shop, '[ "$1" = -o ] && exec sleep 600; exec ld "$@"')
    done = fuzz(shop, linker, "--seconds", 0.5, "--timeout", 600)
    assert done.exit_code == 2
    assert "Nothing was judged" in done.output


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_what_was_found(shop, interruption):
    """It comes while the first failure is being shrunk."""
    program = (
        "import os, signal; from linkspec.generate import jobs\n"
        "from linkspec.cli.main import main\n"
        f"jobs.step = lambda *_: (os.kill(os.getppid(), {int(interruption)}), signal.pause())\n"
        "main()"
    )
    options = ["--linker", script(shop, EXECUTABLE_STACK), "--seed", "1", "--out", "out", "-j1"]
    options += ["--scenarios", "8"]
    done = shop.run([sys.executable, "-c", program, "fuzz", *options], check=False)
    assert done.returncode == 128 + interruption
    assert "Traceback" not in done.stderr
    assert saved(shop)[0].startswith("unconfirmed-")
    assert sorted(os.listdir(shop.folder)) == ["my-ld", "out"]


def test_a_seed_gives_the_same_scenarios_in_another_process():
    program = "from linkspec.generate.draw import *; prepare_to_draw(); print(draw_batch(5, 1))"
    env = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([LINKSPEC[0], "-c", program], text=True, env=env)
    assert printed.strip() == str(scenarios_of(5, 16)[8:]) != str(scenarios_of(6, 16)[8:])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--seconds", "0"], "--seconds"),
        (["--seconds", "nan"], "--seconds"),
        (["--cc", "clang"], "--cc needs --programs"),
        (["--programs", "--cc", "nope"], "nope"),
        (["--linker", "./nope"], "no linker called"),
        (["--out", __file__], "cannot write"),
        (["--known", "nope.yaml"], "cannot read"),
    ],
)
def test_bad_input_is_refused(options, said):
    done = invoke("fuzz", *options)
    assert done.exit_code == 2
    assert said in done.output
