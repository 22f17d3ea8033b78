import multiprocessing
import os
import signal
import time
from pathlib import Path

import pytest

from linkspec.suite.alarm import TimeIsUp, alarm
from linkspec.suite.workers import Lost, Workers
from linkspec.toolchain.process import run_process


def work(item):
    if item == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if item == "hang":
        time.sleep(600)
    if item == "raise":
        raise ValueError("no")
    return item.upper()


def test_a_lost_worker_costs_one_item():
    with Workers(work, jobs=2, seconds=3) as workers:
        results = dict(workers.map(["a", "die", "b", "hang", "raise", "c"]))
    assert {item: r.why if isinstance(r, Lost) else r for item, r in results.items()} == {
        "a": "A",
        "b": "B",
        "c": "C",
        "die": "its worker died of SIGKILL",
        "hang": "its worker was stopped after 3 s",
        "raise": "ValueError: no",
    }


def has_ended(pid):
    for _ in range(500):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return True
        except OSError:
            return True
        time.sleep(0.02)
    return False


def test_a_process_takes_its_children_with_it(tmp_path):
    done = run_process(["sh", "-c", "sleep 600 & echo $!"], tmp_path, seconds=60)
    assert done.status == 0
    assert has_ended(int(done.stdout))


def test_a_stopped_worker_takes_its_linker_with_it(tmp_path):
    def hang(_):
        return run_process(["sh", "-c", "echo $$ > pid; exec sleep 600"], tmp_path, seconds=600)

    with Workers(hang, jobs=1, seconds=3) as workers:
        assert isinstance(next(workers.map([1]))[1], Lost)
    assert has_ended(int((tmp_path / "pid").read_text()))


def test_an_interruption_while_an_item_is_handed_over_leaves_no_worker():
    class Interrupting:
        def __reduce__(self):
            raise KeyboardInterrupt

    before = set(multiprocessing.active_children())
    with pytest.raises(KeyboardInterrupt) as held, Workers(str, 1, 60) as workers:
        list(workers.map([Interrupting()]))
    assert held.traceback  # It keeps the pipe open, as it does while the program exits.
    assert set(multiprocessing.active_children()) <= before


def test_an_alarm_that_rings_in_a_finaliser_is_not_lost():
    class Slow:
        def __del__(self):
            time.sleep(5)

    def dawdle():
        with alarm(0.01):
            Slow()
            time.sleep(5)

    with pytest.raises(TimeIsUp):
        dawdle()
