"""Bugs of real linkers for AArch64 and RISC-V, each found on a linker that has it."""

import pytest

from audited import rules, text
from crossing import audit_for, compile_for, on
from linkmodel.arch import ARCHES

LLD = "ld.lld-22"


def linkers(cpu, **has_bug):
    names = {"bfd": "ld", "gold": "ld.gold", "lld14": "ld.lld", "lld": LLD, "mold": "ld.mold"}
    cases = [pytest.param(names[n], has, marks=on(cpu, names[n])) for n, has in has_bug.items()]
    return pytest.mark.parametrize(("linker", "has_bug"), cases)


def pie(cpu):
    return f"-pie -z norelro -s -dynamic-linker {ARCHES[cpu].interpreter} start.o main.o"


@linkers("aarch64", bfd=True, gold=True, lld14=True, lld=False, mold=False)
def test_an_absolute_symbol_from_the_got_does_not_move(shop, linker, has_bug):
    main = ".globl main\nmain: adrp x0, :got:limit; ldr x0, [x0, :got_lo12:limit]; ret\n"
    limit = ".globl limit\n.hidden limit\n.set limit, 0x1230\n"
    compile_for(shop, "aarch64", {"main.s": main, "limit.s": limit})
    result = audit_for(shop, "aarch64", linker, pie("aarch64") + " limit.o")
    assert rules(result) == ["relocation.absolute-stays"] * has_bug


SPLIT_LOADS = r"""
.macro one n
    .section .text.k\n,"ax"
    .globl k\n
k\n: mov w0, 7; ret
    .section .text.tail\n,"ax"
tail\n: ldr x0, [x0, :got_lo12:k\n]; ret
    .section .text.head\n,"ax"
head\n: adrp x0, :got:k\n; mov x1, \n; b tail\n
    .data
    .quad head\n
.endm
.globl main
main: adrp x0, heads; add x0, x0, :lo12:heads; ret
.data
heads:
.altmacro
.set i, 0
.rept 500
    one %i
    .set i, i + 1
.endr
"""


@linkers("aarch64", lld=True, mold=True)
def test_the_halves_of_a_got_load_are_folded_together(shop, linker, has_bug):
    compile_for(shop, "aarch64", {"main.s": SPLIT_LOADS})
    control = audit_for(shop, "aarch64", linker, pie("aarch64"))
    assert text(control) == ""
    result = audit_for(shop, "aarch64", linker, pie("aarch64") + " --icf=all")
    assert set(rules(result)) == {"icf.folds-equals"}


@linkers("aarch64", bfd=True, gold=False, lld=False)
def test_a_far_branch_keeps_its_addend(shop, linker, has_bug):
    main = """.globl main, far\nmain: bl far; b far+4
        .section .far,"ax"\nfar: mov x0, 0x123; mov x1, 0x456; ret\n"""
    compile_for(shop, "aarch64", {"main.s": main})
    places = "-Ttext=0x500000 --section-start=.far=0x20000000"
    result = audit_for(shop, "aarch64", linker, f"-s {places} start.o main.o")
    assert rules(result) == ["relocation.value"] * has_bug


@linkers("riscv64", bfd=False, lld=True, mold=False)
def test_a_relaxed_tls_access_allows_for_the_blocks_alignment(shop, linker, has_bug):
    source = """__thread int seeded = 71; __thread char wide[8] __attribute__((aligned(16384)));
        int main(void) { char *volatile p = wide; return seeded + *p; }"""
    compile_for(shop, "riscv64", {"main.c": source}, "-O1 -fPIE")
    result = audit_for(shop, "riscv64", linker, pie("riscv64"))
    assert ("relocation.tls" in rules(result), bool(result.findings)) == (has_bug, has_bug), text(
        result
    )


WRAPPED = """.globl main, calc, __wrap_calc
before: call helper; call helper; call helper
helper: ret
calc: li a0, 20; ret
main: tail user
__wrap_calc: mv s1, ra; call __real_calc; addi a0, a0, 1; jr s1
"""


@linkers("riscv64", bfd=False, lld=False, mold=True)
def test_a_wrapped_symbol_moves_with_its_code(shop, linker, has_bug):
    compile_for(shop, "riscv64", {"main.s": WRAPPED, "user.s": ".globl user\nuser: tail calc\n"})
    result = audit_for(shop, "riscv64", linker, "-s --wrap=calc start.o main.o user.o")
    assert bool(result.findings) == has_bug
    assert ("calc" in text(result)) == has_bug
