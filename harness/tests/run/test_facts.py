"""`exit`, `signal`, `stdout`, `env` and `replace`, and programs that misbehave."""

import os

import pytest

from linkspec.run import cross_check
from linkspec.run.check import check_run
from linkspec.run.emulator.emulate import emulate
from linkspec.run.native.process import run_natively
from linkspec.run.subject import Subject
from linkspec.run.trace import Ending, Trace
from linkspec.spec.format import Run
from reasons import disagreements_of
from running import TIGHT, build_assembly, build_bare, build_c, check, holds, launch, link, outcome

WAYS = pytest.mark.parametrize("native", [True, False])
VEX = "mov $1,%eax; movd %eax,%xmm1; movd %eax,%xmm2; vpaddd %xmm1,%xmm2,%xmm0; movd %xmm0,%eax"


def needs_avx():
    with open("/proc/cpuinfo") as cpu:
        if "avx" not in cpu.read().split():
            pytest.skip("this CPU has no AVX")


@WAYS
def test_exit_stdout_and_env(shop, native, monkeypatch):
    monkeypatch.setenv("LEAK", "1")
    text = 'int main() { printf("a\\n%s\\n", getenv("WORD")); return getenv("LEAK") ? 1 : 3; }'
    build_c(shop, "#include <stdio.h>\n#include <stdlib.h>\n" + text)
    env = {"WORD": "$b; c"}
    assert holds(check(shop, {}, native, exit=3, stdout="a\n$b; c\n", env=env))
    seen = check(shop, {}, native, exit=4, stdout="a\n$b; c", env=env)
    assert outcome(seen) == (["run.exit", "run.stdout"], [])
    assert seen.findings[1].details == ("writes  '$b; c\\n'", "should  '$b; c'")
    seen = check(shop, {}, native, signal="SIGSEGV", stdout="", env=env)
    assert outcome(seen) == (["run.signal", "run.stdout"], [])


@WAYS
def test_signals(shop, native):
    plans = build_bare(shop, "const int x = 1; int main(void) { *(int *)&x = 2; }")
    assert holds(check(shop, plans, native, signal="SIGSEGV"))
    assert outcome(check(shop, plans, native, signal="SIGILL")) == (["run.signal"], [])
    assert outcome(check(shop, plans, native, exit=139)) == (["run.exit"], [])
    (finding,) = check(shop, plans, native, stdout="").findings
    assert (finding.fact, finding.message) == ("run", "app died of SIGSEGV")
    assert finding.details[0].startswith("a write to read-only memory, at 0x")
    assert not list(shop.folder.glob("core*"))


@WAYS
def test_replace(shop, native):
    sources = {f"{n}.c": f"int {f}(void) {{ return {n}; }}" for n, f in enumerate("gff")}
    shop.compile(sources | {"main.c": "int f(void); int main(void) { return f(); }"}, "-fPIC")
    steps = {f"lib{n}.so": f"-shared {n}.o" for n in range(3)}
    plans = link(shop, steps | {"app": "-pie -z lazy -rpath '$ORIGIN' main.o lib1.so"})
    before = {path: path.read_bytes() for path in shop.folder.iterdir()}
    got = [{"at": "enter f", "slots": {"f": "lib2.so"}}]
    assert holds(check(shop, plans, native, exit=2, got=got, replace={"lib1.so": "lib2.so"}))
    assert outcome(check(shop, plans, native, got=got)) == (["run.got.0.slots.f"], [])
    assert holds(check(shop, plans, native, exit=1, env={"LD_LIBRARY_PATH": ""}))
    for stand_in in ("lib0.so", "absent"):
        assert holds(check(shop, plans, native, exit=127, replace={"lib1.so": stand_in}))
        finding = check(shop, plans, native, stdout="", replace={"lib1.so": stand_in}).findings[0]
        assert finding.message == "app was refused by the loader"
        assert "linkspec-run" not in str(finding)
    for wrong in ({"../lib1.so": "lib2.so"}, {"lib1.so": "../other"}, {"lib1.so": "lib9.so"}):
        assert outcome(check(shop, plans, native, exit=1, replace=wrong)) == ([], ["run.replace"])
    assert {path: path.read_bytes() for path in shop.folder.iterdir()} == before


def test_a_program_with_no_exec_bit_runs_natively_and_keeps_its_mode(shop):
    needs_avx()
    plans = build_assembly(shop, VEX)
    (shop / "app").chmod(0o600)
    assert holds(check(shop, plans, exit=2))
    assert (shop / "app").stat().st_mode & 0o777 == 0o600


def test_where_the_emulator_abstains_the_cpu_decides_or_nothing_does(shop):
    needs_avx()
    plans = build_assembly(shop, VEX)
    assert holds(check(shop, plans, exit=2))
    assert outcome(check(shop, plans, exit=1)) == (["run.exit"], [])
    seen = check(shop, plans, native=False, exit=2, stdout="", binds={"main": 0})
    assert outcome(seen) == ([], ["run.exit", "run.stdout", "run.binds.main"])
    assert "vpaddd" in seen.unchecked_facts[0]


def test_a_wrong_emulator_is_a_disagreement_and_no_finding(shop, monkeypatch):
    plans = build_bare(shop, "int main(void) { return 5; }")
    monkeypatch.setattr(cross_check, "emulate", lambda *_: Trace(Ending("exit", 6), untraced="no"))
    seen = check_run(Run(exit=5), Subject(shop.folder, "app", plans, lambda *_: None)).observations
    assert not seen.findings
    assert disagreements_of(seen) == [
        "run: the ending is `exited with 6` in the emulator, and `exited with 5` on the CPU"
    ]


def test_output_that_changes_from_run_to_run_is_no_disagreement(shop):
    build_c(shop, 'int main() { printf("%d", getpid()); return 0; }')
    assert holds(check(shop, {}, exit=0))


@WAYS
@pytest.mark.parametrize("kind", ["script", "empty", "truncated", "link", "pipe", "missing"])
def test_garbage_is_never_started(shop, kind, native):
    plans = build_bare(shop, "int main(void) { return 42; }")
    app, good = shop / "app", (shop / "app").rename(shop / "good")
    contents = {"script": b"#!/bin/sh\ntouch ran\nexit 42\n", "empty": b""}
    contents["truncated"] = good.read_bytes()[:200]
    if kind in contents:
        app.write_bytes(contents[kind])
        app.chmod(0o755)
    elif kind == "link":
        app.symlink_to(good)
    elif kind == "pipe":
        os.mkfifo(app)
    (finding,) = check(shop, plans, native, exit=42).findings
    assert finding.message.startswith("app cannot be started")
    assert not (shop / "ran").exists()


@pytest.mark.parametrize("run", [emulate, run_natively])
@pytest.mark.parametrize(
    ("body", "rest", "reason"),
    [
        ("jmp main", "", "did not end within"),
        ("mov $1,%eax; mov $1,%edi; mov $main,%esi; mov $9,%edx; syscall; jmp main", "", "4 KiB"),
        (
            "mov $big,%eax; mov $65536,%ecx; 1: incb (%rax); add $4096,%eax; loop 1b; jmp .",
            ".lcomm big, 1<<28",
            "64 MiB",
        ),
    ],
)
def test_hangs_and_floods_are_stopped(shop, run, body, rest, reason):
    build_assembly(shop, body, rest)
    trace = run(launch(shop), limits=TIGHT)
    assert trace.ending.kind == "stopped"
    assert reason in trace.ending.value
    assert len(trace.stdout) <= TIGHT.output + 1


def test_a_program_that_sleeps_under_ptrace_is_a_finding(shop):
    plans = build_assembly(shop, "mov $34,%eax; syscall")
    subject = Subject(shop.folder, "app", plans, lambda *_: None, limits=TIGHT)
    (finding,) = check_run(Run(binds={"main": 0}), subject).observations.findings
    assert finding.message == "app slept for more than 1 s"


def test_a_program_that_is_too_slow_to_trace_is_run_untraced(shop):
    plans = build_assembly(
        shop, "mov $500000,%ebx; 1: mov $39,%eax; syscall; dec %ebx; jnz 1b; mov $7,%eax"
    )
    subject = Subject(shop.folder, "app", plans, lambda *_: None, limits=TIGHT)
    seen = check_run(Run(exit=7, binds={"main": 0}), subject).observations
    assert outcome(seen) == ([], ["run.binds.main"])


def test_threads_run_natively_and_leave_later_moments_unchecked(shop):
    text = """
    #include <pthread.h>
    void *work(void *p) { puts("work"); return p; }
    int main() { pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0); return 4; }
    """
    build_c(shop, text, "-pthread -rdynamic -Wl,-z,lazy")
    got = [{"at": at, "slots": {"puts": "lazy"}} for at in ("enter main", "enter work")]
    seen = check(shop, {}, exit=4, stdout="work\n", got=got, binds={"puts": 1})
    assert outcome(seen) == ([], ["run.got.1.at", "run.binds.puts"])
