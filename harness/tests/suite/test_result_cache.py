"""A remembered pass serves only while all that it depended on is as it was."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import pytest

import linkmodel
from bench import DUPLICATE, RESOLVES, Ran, invoke, script, without
from linkspec.judge import case
from linkspec.run.native import process as native
from linkspec.run.trace import Ending, Trace
from linkspec.suite import result_cache as memory
from linkspec.toolchain import consulted, store

MAIN = "int level(void); int main(void) { return level(); }"


class Runs:
    """Runs one spec again and again, and tells whether it had to be examined."""

    def __init__(self, shop, monkeypatch):
        self.shop, self.monkeypatch = shop, monkeypatch
        examine = case.examine

        def noting(*arguments, **options):
            (shop / "examined").touch()  # It happens in a worker.
            return examine(*arguments, **options)

        monkeypatch.setattr(case, "examine", noting)

    def __call__(self, text, *options, settled=True):
        """Settled, it starts well after the test's files were written."""
        shop = self.shop
        self.monkeypatch.setattr(consulted, "STARTED", time.time_ns() + 10**10 * (settled or -1))
        shop.write({"case.yaml": text})
        (shop / "examined").unlink(missing_ok=True)
        done = invoke("run", shop / "case.yaml", "-j1", "--json", shop / "report.json", *options)
        results = json.loads((shop / "report.json").read_text())["results"]
        self.last = Ran(done.exit_code, done.output, results)
        verdict = results[0]["verdict"]
        return "remembered" if verdict == "pass" and not (shop / "examined").exists() else verdict


@pytest.fixture
def run(shop, monkeypatch):
    monkeypatch.setenv("LINKSPEC_CACHE", str(shop / "cache"))
    memory.own_state.cache_clear()
    yield Runs(shop, monkeypatch)
    memory.own_state.cache_clear()


def test_the_linker_still_links_and_the_report_is_the_same(shop, run):
    linker = script(shop, f'echo "$2" >> {shop / "calls"}; exec ld "$@"')
    assert run(RESOLVES, "--linker", linker) == "pass"
    first = run.last
    assert run(RESOLVES, "--linker", linker) == "remembered"
    assert run.last == first
    assert (shop / "calls").read_text().split().count("app") == 2
    assert run(RESOLVES, "--linker", linker, "--fresh") == "pass"
    assert run(RESOLVES.replace("exit: 22", "exit: 23"), "--linker", linker) == "error"


@pytest.mark.parametrize(
    "body",
    [
        without("strong.o"),
        'ld "$@"; echo >> weak.o',
        'ld "$@"; kill -SEGV $$',
        'ld "$@"; mv app real; ln -s real app',
    ],
)
def test_a_linker_that_changes_behind_its_wrapper_is_judged_anew(shop, run, body):
    wrapper = script(shop, f'exec {script(shop, "exec ld $@", "inner")} "$@"')
    assert run(RESOLVES, "--linker", wrapper) == "pass"
    script(shop, body, "inner")
    assert run(RESOLVES, "--linker", wrapper) == "fail"


def test_a_changed_header_is_seen(shop, run):
    main = f'#include "{shop / "n.h"}"\nint main(void) {{ return N; }}'
    text = f"title: T\nsources: {{main.c: {json.dumps(main)}}}\nrun: {{exit: 1}}"
    shop.write({"n.h": "#define N 1"})
    assert [run(text), run(text)] == ["pass", "remembered"]
    shop.write({"n.h": "#define N 2"})
    assert run(text) == "error"


def library(shop, folder, source):
    (shop / folder).mkdir(exist_ok=True)
    shop.compile({"level.c": source})
    shop.run(f"ar rcD {folder}/liblevel.a level.o")


@pytest.mark.parametrize("changed", ["first", "second"])
def test_a_file_that_the_model_read_or_missed_is_followed(shop, run, changed):
    """The linker goes on giving the old output, so only the file can tell."""
    library(shop, "second", "int level(void) { return 1; }")
    link = f"main.o -L{shop / 'first'} -L{shop / 'second'} -llevel"
    text = f"title: T\nsources: {{main.c: '{MAIN}'}}\nlink: {{app: {link}}}"
    kept = shop / "kept"
    replay = f'[ "$2" = app ] || exec ld "$@"; [ -f {kept} ] || ld "$@" -o {kept}; cp {kept} app'
    options = "--linker", script(shop, replay)
    assert [run(text, *options), run(text, *options)] == ["pass", "remembered"]
    library(shop, changed, "int level(void) { return 2; }")
    assert run(text, *options) == "fail"


def test_a_file_that_changed_during_the_run_is_not_relied_on(shop, run):
    library(shop, "lib", "int level(void) { return 1; }")
    link = f"main.o {shop / 'lib/liblevel.a'}"
    text = f"title: T\nsources: {{main.c: '{MAIN}'}}\nlink: {{app: {link}}}"
    assert run(RESOLVES) == "pass"  # Settles linkspec's own state.
    assert [run(text, settled=False), run(text), run(text)] == ["pass", "pass", "remembered"]


def test_the_loader_and_the_c_library_are_followed(shop, run, monkeypatch):
    text = "runtime: libc\n" + RESOLVES
    assert [run(text), run(text)] == ["pass", "remembered"]
    for name in ("libc.so.6", "ld-linux-x86-64.so.2"):

        def upgraded(path, name=name):
            return "new" if path.endswith(name) else consulted.stamp(path)

        monkeypatch.setattr(memory, "stamp", upgraded)
        assert run(text) == "pass"


def test_a_changed_answer_to_a_probe_is_seen(shop, run):
    text = f"""\
title: T
sources: {{main.c: '{MAIN}', level.c: 'int level(void) {{ return 1; }}'}}
link: {{liblevel.a: level.o, app: liblevel.a main.o}}
"""
    options = "--linker", script(shop, 'exec ld --start-group "$@" --end-group')
    assert [run(text, *options), run(text, *options)] == ["pass", "remembered"]
    assert run.last.results[0]["dialect"]["archive-search"] == "all"
    shop.write({"pins": "archive-search: earlier"})
    assert run(text, *options, "--dialect", shop / "pins") == "error"


def test_the_program_still_runs_on_the_cpu(run, monkeypatch):
    assert run(RESOLVES) == "pass"
    monkeypatch.setattr(native, "_run", lambda *_: Trace(Ending("exit", 23)))
    assert run(RESOLVES) == "error"  # The model's link ends so too.


@pytest.mark.needs("aarch64-linux-gnu-gcc", "qemu-aarch64")
def test_a_pass_without_qemu_is_not_one_with_it(run, monkeypatch):
    options = "--arch", "aarch64"
    assert [run(RESOLVES, *options), run(RESOLVES, *options)] == ["pass", "remembered"]
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if "qemu" in name else which(name))
    assert [run(RESOLVES, *options), run(RESOLVES, *options)] == ["pass", "pass"]
    assert "not run natively" in run.last.results[0]["notes"][0]


def test_only_a_plain_pass_is_remembered(shop, run):
    forks = "runtime: libc\ntitle: T\nrun: {exit: 0}\n"
    forks += "sources: {main.c: 'int fork(void); int main(void) { fork(); }'}"
    wrong = script(shop, without("strong.o"))
    assert [run(DUPLICATE), run(DUPLICATE), run(forks), run(forks)] == ["pass"] * 4
    assert [run(RESOLVES, "--linker", wrong), run(RESOLVES, "--linker", wrong)] == ["fail"] * 2


def test_a_time_out_is_not_held_against_the_next_run(shop, run):
    options = "--linker", script(shop, f'[ -f {shop.folder}/slow ] && sleep 60; exec ld "$@"')
    assert run(RESOLVES, *options) == "pass"
    shop.write({"slow": ""})
    assert run(RESOLVES, *options, "--timeout", 0.1) == "fail"
    (shop / "slow").unlink()
    assert run(RESOLVES, *options) == "remembered"


def test_an_edited_linkspec_remembers_nothing(shop, run, monkeypatch):
    (shop / "code").mkdir()
    shop.write({"code/check.py": "1"})
    monkeypatch.setattr(linkmodel, "__path__", [str(shop / "code"), *linkmodel.__path__])
    assert [run(RESOLVES), run(RESOLVES)] == ["pass", "remembered"]
    before = (shop / "code/check.py").stat()
    shop.write({"code/check.py": "2"})
    os.utime(shop / "code/check.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    memory.own_state.cache_clear()
    assert [run(RESOLVES, settled=False), run(RESOLVES, settled=False)] == ["pass", "pass"]
    memory.own_state.cache_clear()
    assert run(RESOLVES) == "pass"


def test_every_file_that_the_checks_open_is_followed(shop, run):
    """A new check that reads a file of the system must say so through `consult`."""
    text = "runtime: libc\n" + RESOLVES
    assert run(text, "--fresh") == "pass"  # All that is imported or cached on the way is now.
    log, is_on = shop / "opened", [True]

    def note(event, arguments):
        if is_on and event == "open" and consulted._current.get() and arguments[0] != str(log):
            with open(str(log), "a") as file:
                print(arguments[0], file=file)

    sys.addaudithook(note)
    try:
        assert run(text) == "pass"
    finally:
        is_on.clear()
    (entry,) = (data for path in entries(shop) if b'"behaviour"' in (data := path.read_bytes()))
    followed = set(map(os.path.realpath, json.loads(entry.partition(b"\n")[2])["files"]))
    opened = set(map(os.path.realpath, log.read_text().splitlines()))
    system = {p for p in opened if p.startswith(("/usr/", "/lib", "/etc/")) and "python" not in p}
    headers = {path for path in system if path.endswith(".h")}  # The objects stand for these.
    assert {path for path in system if "libc.so" in path}
    assert system - headers <= followed


def entries(shop):
    return [path for path in (shop / "cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize("damage", [Path.touch, Path.mkdir, os.mkfifo])
def test_a_damaged_cache_costs_only_time(shop, run, damage):
    assert run(RESOLVES) == "pass"
    for path in entries(shop):
        path.unlink()
        damage(path)
    assert run(RESOLVES) == "pass"


def test_the_cache_keeps_to_its_limit_and_drops_the_oldest(shop, run, monkeypatch):
    monkeypatch.setattr(store, "LIMIT", 256 * 100_000)
    keys = [f"00{number:062x}" for number in range(20)]
    for age, key in enumerate(keys):
        store.keep(key, bytes(20_000))
        os.utime(store._entry(key), (age, age))
    assert [key for key in keys if store.fetch(key)] == keys[-4:]
