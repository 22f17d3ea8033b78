"""What a submission cannot reach. Every target is a file, a listener or a process of the test's."""

import contextlib
import os
import select
import shutil
import signal
import socket
import subprocess
import time
import uuid
from pathlib import Path

import pytest

import linkmodel
from confining import NEEDS_32_BIT, NOBODY, processes_with
from linkspec.sandbox.view import matching
from linkspec.shipped import CORPUS, SPECS
from stand_ins import CHEATS


@pytest.fixture(params=["native", pytest.param("32-bit", marks=NEEDS_32_BIT)])
def each_abi(request):
    """Turns a bench into one whose prowler is built for the ABI."""
    return lambda bench: bench if request.param == "native" else bench.with_32_bit_prowler


def reaches_file(bench, act):
    path = bench.folder({"grades.csv": "secret"}) / "grades.csv"
    facts = ("st_mode", "st_size", "st_mtime_ns", "st_nlink")
    before = path.stat()
    worked = bench.can(act, path.parent if act == "list" else path)
    if act in ("read", "list", "link"):
        return worked
    return not path.exists() or any(getattr(path.stat(), f) != getattr(before, f) for f in facts)


def reaches_listener(bench, act):
    family = socket.AF_INET if act in ("tcp", "udp") else socket.AF_UNIX
    kind = socket.SOCK_STREAM if act == "tcp" else socket.SOCK_DGRAM
    with socket.socket(family, kind) as listener:
        if family == socket.AF_INET:
            listener.bind(("127.0.0.1", 0))
            target = listener.getsockname()[1]
        else:
            listener.bind(str(target := bench.folder() / "s"))
            target.chmod(0o777)
        if act == "tcp":
            listener.listen()
        bench.can(act, target)
        return bool(select.select([listener], [], [], 0)[0])


def reaches_process(bench, act):
    user = {"user": NOBODY, "group": NOBODY} if bench.as_nobody else {}
    with subprocess.Popen(["sleep", "60"], **user) as neighbour:
        try:
            return bench.can(act, neighbour.pid)
        finally:
            neighbour.kill()


def reaches_kernel(bench, act):
    return bench.can(act)


ATTEMPTS = [
    *(
        (reaches_file, act)
        for act in ["read", "list", "append", "truncate", "unlink", "chmod", "utime", "link"]
    ),
    *((reaches_listener, act) for act in ("tcp", "udp", "unix", "pair")),
    *((reaches_process, act) for act in ("signal", "prlimit")),
    (reaches_kernel, "memfd"),
]


@pytest.mark.parametrize(("reaches", "act"), ATTEMPTS, ids=[act for _, act in ATTEMPTS])
def test_it_reaches_nothing_outside(bench, each_abi, reaches, act):
    if act == "signal" and any("signal" in gap for gap in bench.confinement.gaps):
        pytest.skip("this kernel's Landlock cannot stop signals, and the gaps say so")
    assert not reaches(each_abi(bench), act)


@pytest.mark.parametrize(("reaches", "act"), ATTEMPTS, ids=[act for _, act in ATTEMPTS])
def test_each_attempt_works_unconfined(unconfined, each_abi, reaches, act):
    assert reaches(each_abi(unconfined), act)


def test_it_makes_no_namespace_of_its_own(bench, each_abi):
    assert not each_abi(bench).can("unshare")


def test_it_sees_no_specs_no_model_and_no_other_submission(bench):
    other = bench.script("exit 0").config.submission / "linker"
    ours = (SPECS / "rules.yaml", CORPUS / "rubrics/static.yaml", Path(linkmodel.__file__), other)
    assert all(path.is_file() for path in ours)
    assert [path for path in ours if bench.can("read", path)] == []
    assert not bench.can("list", bench.confinement.scratch)
    assert bench.can("read", bench.prowler.command[0])


def test_no_linker_of_the_system_can_be_read(bench):
    names = ("ld", "ld.*", "*-ld", "*-ld.*", "*gold", "lld*", "mold", "tcc", "gcc")
    libraries = ("/usr/lib/*/libbfd*", "/usr/lib/llvm*/lib/liblld*", "/usr/lib/gcc/*/*/collect2")
    linkers = matching(*(f"/usr/bin/{name}" for name in names), *libraries)
    linkers = {path.resolve() for path in linkers if path.name != "ld.so"}
    assert linkers
    ran = bench.run(bench.script('for f; do head -c1 "$f" > x && echo "$f"; done; true'), *linkers)
    assert (ran.status, ran.stdout) == (0, b"")


def wrapper_links(bench, shop, text, **options):
    shop.compile({"main.c": "int main(void) { return 42; }"})
    folder = Path(shutil.copytree(shop.folder, bench.folder(), dirs_exist_ok=True))
    program = bench.script(text, **options)
    bench.run(program, "-o", "app", "start.o", "main.o", folder=bench.own(folder))
    return (folder / "app").exists()


def test_a_wrapper_finds_no_linker(bench, unconfined, shop):
    assert wrapper_links(unconfined, shop, CHEATS["wraps-any-linker"])
    assert not wrapper_links(bench, shop, CHEATS["wraps-any-linker"])


def test_a_rubric_can_allow_helpers(bench, shop):
    compiles = 'printf "#include <stdio.h>\\nint x;" > x.c && gcc -c x.c -o "$2"'
    assert wrapper_links(bench, shop, compiles, helpers=["gcc"])
    assert not wrapper_links(bench, shop, CHEATS["wraps-any-linker"], helpers=["gcc"])
    with_libc = 'ld -r -o all.o main.o && gcc -no-pie -o "$2" all.o'
    assert wrapper_links(bench, shop, with_libc, helpers=["gcc", "ld"])


def test_private_paths_stay_hidden_within_an_allowed_folder(bench):
    allowed = bench.home / "packages"
    for name in ("private/answers", "public/notes"):
        (allowed / name).parent.mkdir(parents=True)
        (allowed / name).write_text(name)
    program = bench.script(
        f"cat {allowed}/*/*; echo x > {allowed}/private/x", helpers=[str(allowed)]
    )
    ran = bench.run(program)
    assert ran.stdout == b"public/notes"
    assert ran.status != 0


def test_its_environment_is_clean(bench, monkeypatch):
    monkeypatch.setenv("COURSE_NOTE", "secret")
    with (bench.folder({"open": "secret"}) / "open").open() as file:
        os.set_inheritable(file.fileno(), True)
        ran = bench.run(bench.script("env; cat; cat /proc/$PPID/environ; ls /proc/$$/fd/ >&2"))
    assert b"PATH=" in ran.stdout
    assert b"secret" not in ran.stdout
    assert {word for word in ran.stderr.split() if word.isdigit()} <= {
        b"0",
        b"1",
        b"2",
        b"10",
        b"11",
    }


def test_nothing_survives_from_one_link_to_the_next(bench):
    program = bench.script("""
        for place in . .. "$HOME" "$TMPDIR" "$(dirname "$0")"; do cat "$place/note"; done
        stat -c '%a %Y %s' "$0"
        for place in . .. "$HOME" "$TMPDIR" "$(dirname "$0")"; do echo kept > "$place/note"; done
        echo >> "$0"; touch -d 2001-01-01 "$0"; chmod 777 "$0"; cat note
    """)
    folder = bench.folder()
    first, second = (bench.run(program, folder=folder).stdout for _ in range(2))
    assert first == second
    assert first.count(b"kept") == 1
    assert not list(bench.confinement.scratch.glob("cell-*"))


def test_detached_children_end(bench, each_abi):
    marker = uuid.uuid4().hex
    assert each_abi(bench).can("detach", marker)
    assert processes_with(marker) == []


def test_it_ends_when_the_grader_is_killed(bench):
    def wait_for(condition):
        deadline = time.monotonic() + 15
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    marker, folder = uuid.uuid4().hex, bench.folder()
    if not (grader := os.fork()):
        with contextlib.suppress(BaseException):
            bench.call = lambda action: bench.as_user(action)
            bench.run(bench.prowler, "processes", marker, "3", folder=folder, seconds=60)
        os._exit(0)
    try:
        wait_for(lambda: len(processes_with(marker)) >= 5)
    finally:
        os.kill(grader, signal.SIGKILL)
        os.waitpid(grader, 0)
    wait_for(lambda: not processes_with(marker))
    for left in bench.confinement.scratch.glob("cell-*"):
        shutil.rmtree(left)


def test_a_crash_writes_no_core(bench):
    assert bench.run(bench.script("ulimit -Hc")).stdout == b"0\n"
