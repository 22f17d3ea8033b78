"""Time-outs: computing for too long, waiting for ever, and being held up by the machine."""

import contextlib
import os
import signal
import time
import uuid
from dataclasses import replace
from pathlib import Path

import pytest

from confining import processes_with
from linkspec.sandbox import sandbox
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.sandbox.limits import BUILD_LIMITS, Limits


@contextlib.contextmanager
def meddling(bench, action):
    """Gives a marker. Another process calls `action` on the prowler that has it as an argument."""
    marker, name = uuid.uuid4().hex, bench.prowler.command[0].encode()
    if not (meddler := os.fork()):
        try:
            for _ in range(3000):
                for pid in processes_with(marker):
                    with contextlib.suppress(OSError):
                        if Path(f"/proc/{pid}/cmdline").read_bytes().startswith(name):
                            action(pid)
                            os._exit(0)
                time.sleep(0.005)
        finally:
            os._exit(1)
    try:
        yield marker
    finally:
        assert os.waitpid(meddler, 0)[1] == 0


def paused(pid, seconds):
    os.kill(pid, signal.SIGSTOP)
    time.sleep(seconds)
    os.kill(pid, signal.SIGCONT)


@contextlib.contextmanager
def grader_paused(monkeypatch, seconds):
    """The grader is held up once, just before its first reading."""
    read, pauses = sandbox.Meter.read, [seconds]

    def late(meter, group):
        if pauses:
            time.sleep(pauses.pop())
        return read(meter, group)

    with monkeypatch.context() as patch:
        patch.setattr(sandbox.Meter, "read", late)
        yield


@pytest.mark.parametrize(
    "act",
    ["spin", "spin-in-thread", "spin-in-children", "spin-in-orphans", "spin-in-ignored-children"],
)
def test_the_cpu_time_of_every_process_counts(bench, act):
    ran = bench.run(bench.prowler, act, 1000, seconds=0.25)
    assert (ran.limit, ran.stopped) == ("time", "ran for more than 0.25 s of CPU time")
    assert not ran.machine_fault


def test_cpu_time_is_no_fault_until_as_much_time_has_elapsed():
    meter = sandbox.Meter(Limits(seconds=600), -1, -1, False, 0)
    meter.start()
    assert not meter.is_out_of_time(601)
    meter.limits = Limits(seconds=0)
    assert meter.is_out_of_time(601)


@pytest.mark.parametrize("act", ["hang", "mute", "join", "zombie"])
def test_a_submission_that_only_waits_is_idle(bench, act):
    ran = bench.run(bench.prowler, act, seconds=0.15)
    assert ran.limit == "idle"
    assert ran.stopped == "ran for more than 0.15 s, and for 0.3 s it was waiting, not computing"
    assert not ran.machine_fault


def test_elapsed_time_alone_stops_nothing(bench):
    assert bench.run(bench.prowler, "nap", 400, seconds=0.3).status == 0


def test_a_submission_that_gets_no_cpu_is_starved(bench):
    with meddling(bench, lambda pid: os.kill(pid, signal.SIGSTOP)) as marker:
        ran = bench.run(bench.prowler, "spin", marker, 5000, seconds=0.4)
    assert (ran.limit, ran.machine_fault) == ("starved", ran.ending)
    assert processes_with(marker) == []


def test_a_submission_that_was_held_up_for_a_while_finishes(unconfined):
    def hold_up(pid):
        while int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) < 0.2e9:
            time.sleep(0.005)
        paused(pid, 0.8)

    with meddling(unconfined, hold_up) as marker:
        assert unconfined.run(unconfined.prowler, "spin", marker, 500, seconds=0.7).status == 0


def test_a_paused_grader_adds_no_idle_time(unconfined, monkeypatch):
    with grader_paused(monkeypatch, 0.9):
        assert unconfined.run(unconfined.prowler, "nap", 1000, seconds=0.3).status == 0


def test_the_kernels_cpu_limit_is_a_time_out_and_no_outside_kill(unconfined, monkeypatch):
    limits = sandbox._kernel_limits
    monkeypatch.setattr(sandbox, "_kernel_limits", lambda *given: (*limits(*given)[:2], 1))
    monkeypatch.setattr(sandbox.Meter, "read", lambda *_: time.sleep(0.02))
    ran = unconfined.run(unconfined.prowler, "spin", 3000, seconds=0.1)
    assert (ran.limit, ran.killed) == ("time", False)
    assert ran.cpu_seconds < 2


def test_the_kernels_cpu_limit_is_looser_than_the_meters(bench):
    most = int(bench.run(bench.script("ulimit -t"), seconds=5).stdout)
    assert most > 5 * os.cpu_count()


def test_a_run_may_outlast_the_patience_for_the_supervisor(unconfined, monkeypatch):
    monkeypatch.setattr(sandbox, "_SUPERVISOR_SECONDS", 1)
    assert unconfined.run(unconfined.prowler, "nap", 1200).status == 0


def test_the_longest_run_computes_sleeps_and_waits_up_to_each_limit():
    assert Limits(seconds=5).longest == 5 + 10 + 50 + 1


def test_a_kill_from_outside_is_told_from_a_crash_and_from_a_limit(bench):
    with meddling(bench, lambda pid: os.kill(pid, signal.SIGKILL)) as marker:
        ran = bench.run(bench.prowler, "hang", marker)
    assert (ran.signal, ran.limit, ran.killed) == ("SIGKILL", None, True)
    assert ran.machine_fault
    assert bench.run(bench.script("sh -c 'kill -KILL $$'; exit $?")).killed
    assert not bench.run(bench.prowler, "raise", int(signal.SIGSEGV)).killed
    assert not bench.run(bench.prowler, "memory", memory_mb=64).killed


@pytest.mark.parametrize(("status", "killed"), [(0, False), (2, True)])
def test_a_failure_while_the_oom_killer_was_at_work_counts_as_a_kill(
    unconfined, monkeypatch, status, killed
):
    assert b"\noom_kill %d\n" % sandbox.oom_kills() in Path("/proc/vmstat").read_bytes()
    monkeypatch.setattr(sandbox, "oom_kills", iter((7, 8)).__next__)
    assert unconfined.run(unconfined.prowler, "exit", status).killed == killed


@pytest.mark.parametrize(
    ("command", "error", "cause"),
    [
        ("kill -STOP $$", ConfinementError, "its build was kept waiting"),
        ("kill -KILL $$", ConfinementError, "its build was killed from outside"),
        ("while :; do :; done", Rejected, "its build ran for more than 0.3 s of CPU time"),
    ],
)
def test_only_a_build_that_had_its_time_is_rejected(unconfined, command, error, cause):
    with pytest.raises(error, match=cause) as caught:
        unconfined.build(f"echo begun; {command}", build_limits=replace(BUILD_LIMITS, seconds=0.3))
    assert caught.value.log == "begun"
