"""How a confined run ends, what it may use, and what comes back from its folder."""

import os
import signal

import pytest

from linkspec.sandbox.limits import Limits

SMALL = {"memory_mb": 64, "processes": 8, "disk_mb": 2, "output_kb": 64}
TOO_MANY = Limits(**SMALL).tasks + 24


def test_a_crash_is_told_from_an_exit(bench):
    for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGKILL, signal.SIGPIPE):
        exited = bench.run(bench.prowler, "exit", 128 + number)
        crashed = bench.run(bench.prowler, "raise", int(number))
        assert (exited.status, exited.signal) == (128 + number, None)
        assert (crashed.status, crashed.signal, crashed.stopped) == (None, number.name, None)


def test_what_is_no_program_is_not_handed_to_a_shell(bench):
    damaged = "\x7fELF".ljust(16, "\n") + "\2\0\nexit 0\n"
    ran = bench.run(bench.install(bench.folder({"linker": damaged}) / "linker"))
    assert ran.stopped == "could not start: Exec format error"


@pytest.mark.parametrize(
    ("act", "limit"),
    [
        ("memory", "memory"),
        ("spike", "memory"),
        ("shared-memory", "memory"),
        ("memory-in-children", "memory"),
        ("processes", "processes"),
        ("threads", "processes"),
        ("big-file", "disk"),
        ("many-files", "disk"),
        ("empty-files", "disk"),
        ("deep", "disk"),
        ("flood", "output"),
    ],
)
def test_a_hog_is_stopped_and_told_why(bench, act, limit):
    limits = SMALL | ({"disk_mb": 1} if act == "deep" else {})
    ran = bench.run(bench.prowler, act, TOO_MANY, **limits)
    assert (ran.limit, ran.status, ran.stopped) == (limit, None, Limits(**limits).phrase(limit))
    assert len(ran.stdout) <= 64 << 10
    assert not list(bench.confinement.scratch.glob("cell-*"))


def test_the_kernel_holds_the_process_limit_between_readings(bench):
    ran = bench.run(bench.script('exec bash -c "id -u; ulimit -Hu"'), **SMALL)
    user, most = map(int, ran.stdout.split())
    assert user != 0, "the limit does not bind root"
    shares_our_id = bench.mechanism == "landlock" and (bench.as_nobody or os.geteuid())
    assert shares_our_id or user == 65534 or most < TOO_MANY


def test_memory_that_is_only_reserved_is_free(bench):
    assert bench.run(bench.prowler, "reserve", **SMALL).status == 0


@pytest.mark.parametrize(
    "leaves",
    [
        'ln -s "$3" "$2"',
        'rm -r sub; ln -s "$(dirname "$3")" sub',
        'mkdir "$2"',
        'truncate -s 1G "$2"',
        '/usr/bin/mkfifo "$2"',
        'cd ..; mv work moved; ln -s "$(dirname "$(dirname "$3")")" work',
    ],
)
def test_only_a_regular_output_comes_back(bench, leaves):
    elsewhere = bench.folder({"sub/app": "secret"}) / "sub/app"
    folder = bench.folder({"sub/main.o": "input"})
    program = bench.script(leaves, helpers=["mkfifo"])
    ran = bench.run(program, "-o", "sub/app", elsewhere, folder=folder)
    assert ran.status == 0 or "truncate" in leaves
    assert sorted(folder.rglob("*")) == [folder / "sub", folder / "sub/main.o"]
    assert elsewhere.read_text() == "secret"


def test_an_output_that_nobody_may_read_comes_back(bench):
    folder = bench.folder()
    bench.run(bench.prowler, "modeless", "-o", "app", folder=folder)
    assert (folder / "app").read_text() == "made"


def test_a_changed_input_comes_back_as_bytes_and_never_as_a_link(bench):
    elsewhere = bench.folder({"notes": "secret"}) / "notes"
    folder = bench.folder({"a.o": "a", "b.o": "b", "c.o": "c"})
    program = bench.script(f"printf changed > a.o; ln -sf {elsewhere} b.o; touch litter")
    bench.run(program, "a.o", "b.o", "c.o", folder=folder)
    assert {p.name: p.read_text() for p in folder.iterdir()} == {
        "a.o": "changed",
        "b.o": "",
        "c.o": "c",
    }


@pytest.mark.parametrize(
    ("words", "output_name", "writes", "given"),
    [
        ((), "{output}", "app.o", "-o app.o a.o"),
        (("{output}", "{inputs}"), "{output}", "app.o", "app.o a.o"),
        ((), "{stem}", "app", "-o app.o a.o"),
        (("{inputs}",), "a.out", "a.out", "a.o"),
    ],
)
def test_the_adapter_shapes_the_call(unconfined, words, output_name, writes, given):
    folder, program = unconfined.folder(), unconfined.script(f'printf %s "$*" > {writes}')
    unconfined.run(
        program, "-o", "app.o", "a.o", folder=folder, words=words, output_name=output_name
    )
    assert (folder / "app.o").read_text() == given


def test_its_words_hold_none_of_our_paths(bench):
    ran = bench.run(bench.script('echo "$0"; pwd > /dev/stderr'))
    assert (ran.stdout, ran.stderr) == (b"/submission/linker\n", b"/tmp/work\n")
