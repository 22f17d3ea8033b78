"""Whatever befalls a command, it leaves no wrong verdict, stray process or half-written report."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from bench import DUPLICATE, LINKSPEC, RESOLVES, run_specs, script
from linkspec.report.files import write_report
from linkspec.toolchain.disk_space import SPARE_BYTES
from suite.test_workers import has_ended

slow = pytest.mark.campaign


def hanging(shop):
    """A linker that hangs, with a child, and says who they and its parent are."""
    pids = shop / "pids"
    hang = f"sleep 600 & echo $PPID $$ $! > {pids}.new; mv {pids}.new {pids}; wait"
    return script(shop, f'[ "$1" = --version ] || {{ {hang}; }}')


def pids_of(shop, process):
    while not (shop / "pids").exists():
        assert process.poll() is None
        time.sleep(0.02)
    return list(map(int, (shop / "pids").read_text().split()))


def command(shop, name, linker):
    """Each writes its results to `out`."""
    shop.write({"case.yaml": RESOLVES, "refusal.yaml": DUPLICATE})
    shop.compile({"main.c": "int main(void) { return 0; }"})
    words = {
        "run": f"run case.yaml refusal.yaml -j1 --linker {linker} --json out",
        "audit": f"audit --linker {linker} --json out -- sh -c 'ld start.o main.o -o $TMPDIR/a; :'",
        "fuzz": f"fuzz -j1 --scenarios 2 --seed 1 --linker {linker} --out out",
        "grade": f"grade static {linker} -j1 -k one-object/exit --confinement none --out out",
    }
    return [*LINKSPEC, *shlex.split(words[name])]


def environment(shop, **more):
    (shop / "tmp").mkdir(exist_ok=True)
    return os.environ | {"TMPDIR": str(shop / "tmp"), **more}


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("run", signal.SIGINT),
        ("run", signal.SIGKILL),
        ("audit", signal.SIGTERM),
        ("audit", signal.SIGKILL),
        pytest.param("run", signal.SIGHUP, marks=slow),
        pytest.param("audit", signal.SIGINT, marks=slow),
        pytest.param("fuzz", signal.SIGINT, marks=slow),
        pytest.param("fuzz", signal.SIGKILL, marks=slow),
        pytest.param("grade", signal.SIGINT, marks=slow),
        pytest.param("grade", signal.SIGKILL, marks=slow),
    ],
)
def test_a_command_that_is_ended_takes_its_processes_with_it(shop, name, ending):
    words = command(shop, name, hanging(shop))
    with subprocess.Popen(words, cwd=shop.folder, env=environment(shop)) as process:
        pids = pids_of(shop, process)
        process.send_signal(ending)
    assert process.returncode not in (0, 1)
    assert all(map(has_ended, pids))
    assert name == "grade" or not (shop / "out").exists()
    assert ending == signal.SIGKILL or not list((shop / "tmp").iterdir())


def test_an_audit_that_is_ended_waits_for_a_linker_that_outlives_its_shell(shop):
    pids, ended = shop / "pids", shop / "ended"
    linger = f"trap 'sleep 0.5; touch {ended}; exit 1' TERM"
    hang = f"{linger}; sleep 600 & echo $$ > {pids}.new; mv {pids}.new {pids}; wait"
    words = command(shop, "audit", script(shop, f'[ "$1" = --version ] || {{ {hang}; }}'))
    with subprocess.Popen(words, cwd=shop.folder, env=environment(shop)) as process:
        pids_of(shop, process)
        process.terminate()
    assert ended.exists()
    assert not list((shop / "tmp").iterdir())


def test_a_killed_worker_is_an_error_and_its_linker_goes_too(shop):
    kill = f"sleep 600 & echo $$ $! > {shop / 'pids'}; kill -9 $PPID; wait"
    linker = script(shop, f'case "$*" in *strong.o*) {kill};; esac; exec ld "$@"')
    ran = run_specs(shop, {"a.yaml": RESOLVES, "b.yaml": DUPLICATE}, "--linker", linker)
    assert (ran.status, ran.verdicts) == (2, ["error", "pass"])
    assert all(has_ended(int(pid)) for pid in (shop / "pids").read_text().split())


def in_little_room(shop, words, size):
    """The temporary folder is a file system of that size."""
    room = ["bwrap", "--dev-bind", "/", "/", "--size", str(size), "--tmpfs", str(shop / "tmp")]
    return shop.run([*room, *words], check=False, env=environment(shop))


FILL = 'case "$*" in *.o*) cat /dev/zero > $TMPDIR/fill 2> /dev/null;; esac'


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("run", f'{FILL}; ld "$@" 2> /dev/null; exit 0'),
        ("run", f'{FILL}; ld "$@"; s=$?; rm -f $TMPDIR/fill; exit $s'),
        pytest.param("audit", f'{FILL}; exec ld "$@"', marks=slow),
        pytest.param("fuzz", f'{FILL}; exec ld "$@"', marks=slow),
    ],
)
def test_a_disk_that_fills_during_a_link_is_not_the_linkers_fault(shop, name, body):
    done = in_little_room(shop, command(shop, name, script(shop, body)), SPARE_BYTES + (4 << 20))
    said = done.stdout + done.stderr
    assert done.returncode == 2, said
    assert re.search("No space left|is .* full", said), said
    assert not re.search("FAIL|Traceback", said), said


@slow
@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("name", ["run", "audit", "fuzz", "grade"])
def test_a_disk_that_is_full_from_the_start_is_named(shop, name):
    done = in_little_room(shop, command(shop, name, "/usr/bin/ld"), 4096)
    said = done.stdout + done.stderr
    assert done.returncode == 2, said
    assert re.search("No space left|is .* full", said), said
    assert not re.search("FAIL|Traceback", said), said


@pytest.mark.needs("bwrap")
def test_a_report_that_does_not_fit_leaves_the_old_one(shop):
    code = """if True:
        import pathlib, pytest
        from linkspec.generate.reporter import save
        from linkspec.report.files import write_report
        write_report(old := pathlib.Path("tmp/old"), "old")
        pytest.raises(OSError, write_report, old, "new" * 9999)
        pytest.raises(OSError, save, "new" * 9999, old.parent, "spec")
        print({path.name: path.read_text() for path in old.parent.iterdir()})"""
    assert in_little_room(shop, [sys.executable, "-c", code], 8192).stdout == "{'old': 'old'}\n"


@slow
@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("name", ["run", "audit", "fuzz", "grade"])
def test_a_read_only_home_costs_only_time(shop, name):
    (home := shop / "home").mkdir()
    env = environment(shop, HOME=str(home), LINKSPEC_CACHE="", XDG_CACHE_HOME="")
    frozen = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", str(home), str(home)]
    shop.run([*frozen, *command(shop, name, "/usr/bin/ld")], env=env)


@pytest.mark.needs("/dev/shm")
def test_a_report_in_shared_memory_is_replaced_like_any_other():
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        for text in ("old", "new"):
            write_report(Path(file.name), text)
        assert Path(file.name).read_text() == "new"


def test_two_runs_at_once_share_a_cache_and_a_report(shop):
    words = command(shop, "run", "ld")
    env = environment(shop, LINKSPEC_CACHE=str(shop / "cache"))
    runs = [subprocess.Popen(words, cwd=shop.folder, env=env) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert len(json.loads((shop / "out").read_text())["results"]) == 2
    assert not list(shop.folder.rglob(".*"))


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_a_killed_audit_ends_even_the_orphans_of_its_build(shop, kill):
    orphan = "(trap '' TERM; setsid sleep 600 & echo $! > orphan)"
    build = f"{orphan}; echo $$ $(cat orphan) > new; mv new pids; exec sleep 600"
    words = [*LINKSPEC, "audit", "--", "sh", "-c", build]
    with subprocess.Popen(
        words, cwd=shop.folder, env=environment(shop), process_group=0
    ) as process:
        pids = pids_of(shop, process)
        kill(process.pid, signal.SIGKILL)
    deadline = time.monotonic() + 30
    while any((shop / "tmp").iterdir()) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert all(map(has_ended, pids))
    assert not any((shop / "tmp").iterdir())
