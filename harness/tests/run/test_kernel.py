"""The emulator against the real kernel and CPU: segments, faults, and whole C libraries."""

import pytest

from linkmodel.formats.elf.abi import PF, PT
from linkspec.run.emulator.emulate import emulate
from linkspec.run.trace import Ending
from running import both_ways, build_assembly, build_bare, build_c, check, launch, link

DATA = "int one = 1; char zeros[64]; int main(void) { return one + zeros[0] + zeros[63]; }"
MUSL = pytest.mark.needs("musl-gcc")


def change_segment(shop, pick, change):
    image = shop.image("app")
    index, segment = [(n, s) for n, s in enumerate(image.segments) if pick(s)][-1]
    data = bytearray(image.data)
    phdr = image.elf.phdr
    at = image.header.phoff + index * phdr.size
    data[at : at + phdr.size] = phdr.pack(*change(segment))
    (shop / "app").write_bytes(data)


def is_data(segment):
    return segment.type == PT.LOAD and segment.flags & PF.W


def test_the_tail_of_the_last_page_is_cleared_only_for_bss(shop):
    build_bare(shop, DATA)
    assert both_ways(shop).ending == Ending("exit", 1)
    change_segment(shop, is_data, lambda s: s._replace(memsz=s.filesz))
    assert both_ways(shop).ending != Ending("exit", 1)


def test_the_later_segment_decides_a_shared_page(shop):
    build_bare(shop, "int main(void) { return 1; }")
    code = next(s for s in shop.image("app").loads if s.flags & PF.X)
    after = code._replace(flags=PF.R, vaddr=code.end, offset=code.offset + code.filesz)
    change_segment(shop, lambda s: s.type == PT.GNU_STACK, lambda s: after)
    trace = both_ways(shop)
    assert trace.ending == Ending("signal", "SIGSEGV")
    assert trace.cause.startswith("a jump to memory that is not executable")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda s: s._replace(offset=s.offset + 8), "differ within a page"),
        (lambda s: s._replace(vaddr=s.vaddr + (1 << 63)), "outside"),
        (lambda s: s._replace(memsz=1), "p_filesz above p_memsz"),
    ],
)
def test_a_refusal_is_not_the_signal_that_a_spec_asks_for(shop, change, reason):
    plans = build_bare(shop, DATA)
    change_segment(shop, is_data, change)
    (finding,) = check(shop, plans, signal="SIGSEGV").findings
    assert reason in finding.message


def test_a_missing_interpreter(shop):
    plans = build_bare(shop, DATA)
    shop.run("ld.bfd -pie -dynamic-linker ./nothing start.o main.o -o app")
    (finding,) = check(shop, plans, exit=1).findings
    assert "./nothing does not exist" in finding.message


@pytest.mark.parametrize(("option", "ending"), [("execstack", 7), ("noexecstack", "SIGSEGV")])
def test_the_stack_runs_code_only_if_asked(shop, option, ending):
    build_assembly(shop, "mov $7,%eax; push $0xc3; call *%rsp; pop %rcx")
    link(shop, {"app": f"-z {option} main.o"})
    assert both_ways(shop).ending.value == ending


def test_a_pie_gets_the_alignment_that_it_asks_for_and_no_more(shop):
    text = "_Alignas(1<<16) char x = 1; int main(void) { volatile long p = &x; return !(p<<48); }"
    shop.compile({"main.c": text}, "-fPIE -w")
    link(shop, {"app": "-pie main.o"})
    assert both_ways(shop).ending == Ending("exit", 1)
    while any(s.align > 4096 for s in shop.image("app").loads):
        change_segment(shop, lambda s: s.align > 4096, lambda s: s._replace(align=4096))
    assert emulate(launch(shop)).ending == Ending("exit", 0)


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ("xor %eax,%eax; call *%rax", "SIGSEGV"),
        ("movabs $0x10000000400000,%rax; mov (%rax),%al", "SIGSEGV"),
        ("jmp table", "SIGSEGV"),
        ("call main", "SIGSEGV"),
        ("hlt", "SIGSEGV"),
        ("cli", "SIGSEGV"),
        ("in $0x80,%al", "SIGSEGV"),
        ("ud2", "SIGILL"),
        (".byte 6", "SIGILL"),
        ("int3", "SIGTRAP"),
        ("xor %ecx,%ecx; div %ecx", "SIGFPE"),
        ("movaps table+4(%rip),%xmm0", "SIGSEGV"),
        ("mov $table,%r9d; mov $1,%ecx; paddd (%r9,%rcx,8),%xmm0", "SIGSEGV"),
        ("movaps %xmm0,(%rsp)", "SIGSEGV"),
        ("movaps %xmm0,-24(%rsp); movups table+4,%xmm0; movaps table,%xmm0; mov $3,%eax", 3),
        ("mov $0xc5c4c5c4,%eax; endbr64", 0xC4),
        ("xor %eax,%eax; mov $9,%ecx; 1: movaps table,%xmm0; inc %eax; loop 1b", 9),
    ],
)
def test_faults_are_the_signals_that_linux_sends(shop, body, ending):
    build_assembly(shop, body, ".data; .balign 16; table: .fill 64")
    assert both_ways(shop).ending.value == ending


@pytest.mark.parametrize(
    "body",
    [
        "vpxor %xmm0,%xmm1,%xmm2",
        "mov $39,%eax; syscall; vpxor %xmm0,%xmm1,%xmm2",
        "vpxor %ymm0,%ymm1,%ymm2",
        "vpxord %zmm0,%zmm1,%zmm2",
        "sha1msg1 %xmm0,%xmm1",
        "mov $1,%eax; int $0x80",
        "mov $63,%eax; syscall",
    ],
)
def test_it_abstains_on_what_it_lacks(shop, body):
    build_assembly(shop, body)
    assert emulate(launch(shop)).abstained


@pytest.mark.parametrize(("body", "kind"), [("nop", "exit"), ("mov main,%eax", "abstained")])
def test_execute_only_code_runs_and_whether_it_can_be_read_is_left_open(shop, body, kind):
    build_assembly(shop, body)
    change_segment(shop, lambda s: s.flags & PF.X, lambda s: s._replace(flags=PF.X))
    assert emulate(launch(shop)).ending.kind == kind


def test_it_abstains_on_the_very_first_instruction(shop):
    shop.compile({"main.s": ".globl _start; _start: vpxor %xmm0,%xmm1,%xmm2; ud2\n"})
    shop.run("ld.bfd main.o -o app")
    assert emulate(launch(shop)).abstained


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        *(("gcc", flags) for flags in ("-pie", "-no-pie", "-static", "-static-pie")),
        *(pytest.param("musl-gcc", flags, marks=MUSL) for flags in ("", "-static")),
    ],
)
def test_a_c_library(shop, compiler, flags):
    text = """
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    __thread int local = 4;
    int main(int argc, char **argv) {
      char *small = strdup(argv[0]), *large = calloc(1, 1 << 24);
      printf("%s %zu %d %.2f %.20Lf\\n", small, strlen(large), local, 1.5, argc / 3.0L);
      free(large);
      signal(SIGUSR1, SIG_IGN);
      raise(SIGUSR1);
      fflush(stdout);
      abort();
    }
    """
    build_c(shop, text, flags, compiler)
    trace = both_ways(shop)
    assert trace.ending == Ending("signal", "SIGABRT")
    assert trace.stdout.startswith(b"./app 0 4 1.50 0.33333333333333333")


@pytest.mark.needs("g++")
@pytest.mark.parametrize("flags", ["", "-static"])
def test_exceptions(shop, flags):
    text = """
    #include <iostream>
    int main() { try { throw 6; } catch (int n) { std::cout << n << std::endl; } throw 1; }
    """
    build_c(shop, text, flags, "g++")
    trace = both_ways(shop)
    assert (trace.ending.value, trace.stdout) == ("SIGABRT", b"6\n")


def test_libraries_that_come_and_go(shop):
    for n in (1, 2):
        shop.write({"lib.c": f"int g(void) {{ return {n}; }} int f(void) {{ return g(); }}"})
        shop.run(f"gcc -shared -fPIC -Wl,-z,lazy lib.c -o lib{n}.so")
    text = """
    #include <dlfcn.h>
    int use(char *name) {
      void *library = dlopen(name, RTLD_LAZY);
      int result = ((int (*)(void))dlsym(library, "f"))();
      return dlclose(library) + result;
    }
    int main() { return use("lib1.so") * 10 + use("lib2.so"); }
    """
    build_c(shop, text)
    got = [
        {"at": "leave f", "nth": n, "of": f"lib{n}.so", "slots": {"g": f"lib{n}.so"}}
        for n in (1, 2)
    ]
    seen = check(shop, {}, exit=12, got=got, binds={"g": 2})
    assert (seen.findings, seen.unchecked_facts) == ([], [])


def test_a_signal_handler_is_left_to_the_cpu(shop):
    build_c(shop, "void h() { _exit(8); } int main() { signal(11, h); return *(int *)0; }")
    assert emulate(launch(shop)).ending == Ending("abstained", "it handles SIGSEGV")
    assert not check(shop, {}, exit=8).findings
