"""The emulator on each CPU, against qemu-user: C libraries, faults, and the GOT over time."""

import platform

import pytest

from linkspec.run import cross_check
from linkspec.run.check import check_run
from linkspec.run.emulator.emulate import emulate
from linkspec.run.native import qemu
from linkspec.run.native.process import run_natively
from linkspec.run.subject import Subject
from linkspec.run.trace import Ending, Trace
from linkspec.spec.format import Run
from reasons import disagreements_of, notes_of
from running import (
    OTHER_CPUS,
    TIGHT,
    ResolvedSymbol,
    both_ways,
    build_c,
    check,
    cpu,
    holds,
    launch,
    outcome,
)

LIBC_USER = """
    #include <dlfcn.h>
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/stat.h>
    __thread int local = 4;
    int main(int argc, char **argv) {
      char *small = strdup(argv[0]), *large = calloc(1, 1 << 24);
      struct stat status;
      FILE *file = fopen("note", "r");
      stat("note", &status);
      fseek(file, -2, SEEK_END);
      printf("%s %zu %d %.2f %d %c\\n", small, strlen(large), local, 1.5, (int)status.st_size,
             getc(file));
      signal(SIGUSR1, SIG_IGN);
      raise(SIGUSR1);
      fflush(stdout);
      abort();
    }"""


@OTHER_CPUS
@pytest.mark.parametrize("flags", ["-pie", "-static"])
def test_a_c_library(shop, name, flags):
    shop.write({"note": "abcde"})
    build_c(shop, LIBC_USER, flags, ResolvedSymbol(shop, name).gcc)
    trace = both_ways(shop)
    assert (trace.ending, trace.stdout) == (Ending("signal", "SIGABRT"), b"./app 0 4 1.50 5 d\n")
    assert not list(shop.folder.glob("*core*"))


@pytest.mark.parametrize(
    ("name", "body", "ending"),
    [
        cpu("i386", "xor %eax,%eax; call *%eax", "SIGSEGV"),
        cpu("i386", "jmp table", "SIGSEGV"),
        cpu("i386", "movl $1, main", "SIGSEGV"),
        cpu("i386", "hlt", "SIGSEGV"),
        cpu("i386", "mov %gs:-4, %eax", "SIGSEGV"),
        cpu("i386", "ud2", "SIGILL"),
        cpu("i386", "int3", "SIGTRAP"),
        cpu("i386", "xor %ecx,%ecx; div %ecx", "SIGFPE"),
        cpu("i386", "mov $table,%edi; movaps 4(%edi),%xmm0", "SIGSEGV"),
        cpu("i386", "mov $table+4,%edi; movaps 12(%edi),%xmm0; mov $3,%eax", 3),
        cpu("aarch64", "mov x0, 0; br x0", "SIGSEGV"),
        cpu("aarch64", "b table", "SIGSEGV"),
        cpu("aarch64", "adr x0, main; str w0, [x0]", "SIGSEGV"),
        cpu("aarch64", "adr x0, main + 2; br x0", "SIGBUS"),
        cpu("aarch64", "udf 0", "SIGILL"),
        cpu("aarch64", "brk 1000", "SIGTRAP"),
        cpu("aarch64", "mrs x0, ctr_el0; fmov d0, 3.0; fcvtzs w0, d0", 3),
        cpu("riscv64", "jr zero", "SIGSEGV"),
        cpu("riscv64", "tail table", "SIGSEGV"),
        cpu("riscv64", "lla a0, main; sw a0, (a0)", "SIGSEGV"),
        cpu("riscv64", "unimp", "SIGILL"),
        cpu("riscv64", ".option norvc; unimp", "SIGILL"),
        cpu("riscv64", "ebreak", "SIGTRAP"),
        cpu("riscv64", ".option norvc; ebreak", "SIGTRAP"),
        cpu("riscv64", "lla a0, table; ld a0, 3(a0); addi a0, a0, 3", 3),
    ],
)
def test_faults_are_the_signals_that_linux_sends(shop, name, body, ending):
    ResolvedSymbol(shop, name).assemble(body, ".data; .balign 16; table: .fill 64")
    assert both_ways(shop).ending.value == ending


@pytest.mark.parametrize(
    ("name", "body"),
    [
        cpu("i386", "vpxor %xmm0,%xmm1,%xmm2"),
        cpu("i386", "mov $122,%eax; int $0x80"),
        cpu("i386", "sysenter"),
        cpu("aarch64", ".arch armv8.1-a; ldadd x0, x0, [sp]"),
        cpu("aarch64", "adr x0, main; orr x0, x0, 1 << 56; ldr x0, [x0]"),
        cpu("aarch64", "mrs x0, sctlr_el1"),
        cpu("aarch64", "mov x8, 160; svc 0"),
        cpu("riscv64", ".word 0x20a52533"),  # sh1add, of the extension Zba
        cpu("riscv64", "csrr a0, mstatus"),
        cpu("riscv64", "li a7, 160; ecall"),
    ],
)
def test_it_abstains_on_what_it_lacks(shop, name, body):
    ResolvedSymbol(shop, name).assemble(body)
    assert emulate(launch(shop)).abstained


@pytest.mark.parametrize(("name", "ending"), [cpu("i386", 7)])
def test_without_a_stack_header_all_that_is_readable_may_run(shop, name, ending):
    target = ResolvedSymbol(shop, name)
    shop.write({"old.s": ".globl _start; .data; _start: mov $7,%ebx; mov $1,%eax; int $0x80\n"})
    shop.run(f"{target.gcc} -c old.s")
    shop.run(f"{target.ld} old.o -o app")
    assert emulate(launch(shop)).ending.value == ending
    assert holds(check(shop, {}, exit=ending))
    shop.run(f"{target.ld} -z noexecstack old.o -o app")
    assert both_ways(shop).ending.value == "SIGSEGV"


RESERVED = {
    "x86_64": ["dynamic", "link-map", "resolver"],
    "i386": ["dynamic", "link-map", "resolver"],
    "aarch64": ["zero", "link-map", "resolver"],
    "arm": ["dynamic", "link-map", "resolver"],
    "riscv64": ["resolver", "link-map"],
}


def build_lazy(shop, name):
    target = ResolvedSymbol(shop, name)
    library = "int number = 2, other; int first(void) { return 1; } int second(void) { return 4; }"
    main = """extern int number, other; int first(void), second(void);
        int *pointer = &other;
        int work(void) { return second() + second(); }
        int main(void) { pointer = 0; return work() + first() + number; }"""
    target.compile({"lib.c": library, "main.c": main}, "-fPIC")
    return target.link({"lib.so": "-shared lib.o", "app": "-pie -z lazy main.o lib.so"})


@OTHER_CPUS
def test_lazy_binding(shop, name):
    plans = build_lazy(shop, name)
    slots = {"first": "lazy", "second": "lib.so", "number": "lib.so"}
    got = [{"at": "leave work", "slots": slots, "reserved": RESERVED[name]}]
    seen = check(shop, plans, exit=11, got=got, binds={"first": 1, "second": 1})
    assert holds(seen)
    assert notes_of(seen) == [
        f"run: the GOT was not confirmed natively: qemu-{name} cannot be traced"
    ]
    slots = {"first": "lib.so", "second": "lazy", "number": "app", "other": "zero"}
    got = [{"at": "leave work", "slots": slots, "reserved": RESERVED[name][::-1]}]
    failed, unchecked = outcome(check(shop, plans, False, exit=11, got=got, binds={"second": 2}))
    assert failed == [
        *(f"run.got.0.slots.{slot}" for slot in ("first", "second", "number")),
        *("run.got.0.reserved", "run.binds.second"),
    ]
    assert unchecked == ["run.got.0.slots.other"]  # A pointer variable is no slot.


@pytest.mark.parametrize("name", [cpu("aarch64")])
def test_a_reserved_word_that_the_abi_leaves_open_is_unchecked(shop, name):
    got = [{"at": "enter work", "reserved": ["dynamic", "link-map", "resolver"]}]
    seen = check(shop, build_lazy(shop, name), False, got=got)
    assert outcome(seen) == ([], ["run.got.0.reserved"])


@OTHER_CPUS
def test_the_model_alone_answers_for_pages(shop, name):
    target = ResolvedSymbol(shop, name)
    text = "_Alignas(4096) char a[4096] = {1}, b[4096] = {1}; int main(void) { return b[0] = 0; }"
    target.compile({"main.c": text})
    plans = target.link({"app": "main.o"})
    pages = [{"at": "leave main", "holding": {"a": "shared", "b": "copied"}}]
    seen = check(shop, plans, pages=pages)
    assert holds(seen)
    assert "the kernel gave no page states: this host cannot run" in notes_of(seen)[0]
    pages = [{"at": "leave main", "holding": {"b": "shared"}}]
    assert outcome(check(shop, plans, False, pages=pages)) == (["run.pages.0.holding.b"], [])


@pytest.fixture
def five(shop, monkeypatch):
    """A program of the host's own, on a host that claims to be of another CPU."""
    build_c(
        shop,
        'int main(int n) { printf("%d %s", n, getenv("LD_X")); return 5; }',
        "-include stdlib.h",
    )
    monkeypatch.setattr(platform, "machine", lambda: "s390x")
    return lambda **facts: check_run(Run(**facts), Subject(shop.folder, "app", {}, lambda *_: None))


NEEDS_QEMU = pytest.mark.needs(f"qemu-{platform.machine()}")


@NEEDS_QEMU
def test_no_cpu_is_taken_to_be_the_hosts(shop, five):
    trace = run_natively(launch(shop, LD_X="a b"))
    assert (trace.ending.value, trace.stdout) == (5, b"1 a b")
    assert trace.stand_in.startswith("qemu-")
    assert run_natively(launch(shop, LD_X="a,b")).abstained
    assert holds(five(exit=5).observations)
    assert outcome(five(exit=6).observations) == (["run.exit"], [])


def test_without_qemu_the_emulators_word_stands_alone(five, monkeypatch):
    monkeypatch.setattr(qemu.shutil, "which", lambda _: None)
    seen = five(exit=5).observations
    assert holds(seen)
    assert notes_of(seen)[0].startswith("run: not run natively: this host cannot run")
    assert outcome(five(exit=6).observations) == (["run.exit"], [])


@NEEDS_QEMU
@pytest.mark.parametrize(("stated", "failed"), [(5, []), (6, []), (7, ["run.exit"])])
def test_against_qemu_only_what_both_see_is_a_finding(five, monkeypatch, stated, failed):
    wrong = Trace(Ending("exit", 6), b"1 (null)", untraced="no")
    monkeypatch.setattr(cross_check, "emulate", lambda *_, **__: wrong)
    seen = five(exit=stated).observations
    assert outcome(seen) == (failed, [])
    assert (
        "`exited with 6` in the emulator, and `exited with 5` under qemu-"
        in disagreements_of(seen)[0]
    )


@pytest.mark.parametrize("name", [cpu("aarch64")])
def test_where_the_emulator_abstains_qemu_decides(shop, name):
    plans = ResolvedSymbol(shop, name).assemble(".arch armv8.1-a; ldadd x0, x0, [sp]")
    seen = check(shop, plans, exit=1)
    assert holds(seen)
    assert notes_of(seen)[0].startswith("run: only the run under qemu-aarch64 counts")
    assert outcome(check(shop, plans, exit=2)) == (["run.exit"], [])
    assert outcome(check(shop, plans, False, exit=1)) == ([], ["run.exit"])


@pytest.mark.parametrize("name", [cpu("riscv64")])
def test_an_address_in_the_output_is_no_disagreement_with_qemu(shop, name):
    build_c(
        shop, 'int main() { printf("%p", main); return 0; }', "-pie", ResolvedSymbol(shop, name).gcc
    )
    assert holds(check(shop, {}, exit=0))


@pytest.mark.parametrize("name", [cpu("riscv64")])
def test_qemus_own_complaint_is_not_the_programs_ending(shop, name):
    target = ResolvedSymbol(shop, name)
    plans = target.assemble("li a0, 1")
    shop.run(f"{target.ld} -pie -dynamic-linker ./nothing start.o main.o -o app")
    assert run_natively(launch(shop)).abstained
    (finding,) = check(shop, plans, exit=255).findings
    assert "./nothing does not exist" in finding.message


@pytest.mark.parametrize("run", [emulate, run_natively])
@pytest.mark.parametrize("name", [cpu("riscv64")])
def test_a_flood_is_stopped(shop, name, run):
    ResolvedSymbol(shop, name).assemble(
        "li a0, 1; lla a1, main; li a2, 9; li a7, 64; ecall; j main"
    )
    assert run(launch(shop), limits=TIGHT).ending == Ending("stopped", TIGHT.too_loud)
