"""Faults of real linkers for AArch64 and RISC-V that the audit came upon."""

import pytest

from audited import rules, text
from crossing import audit_for, compile_for, far_section, on

LLD = "ld.lld-22"


def linkers(cpu, has_bug):
    cases = [pytest.param(name, has, marks=on(cpu, name)) for name, has in has_bug.items()]
    return pytest.mark.parametrize(("linker", "has_bug"), cases)


@linkers("aarch64", {"ld": True, "ld.gold": False, LLD: False})
def test_a_far_branch_keeps_its_addend(shop, linker, has_bug):
    main = f""".globl main, far\nmain: bl far; b far+4
        {far_section(linker)}\nfar: mov x0, 0x123; mov x1, 0x456; ret\n"""
    compile_for(shop, "aarch64", {"main.s": main})
    places = "--section-start=.text=0x500000 --section-start=.far=0x20000000"
    result = audit_for(shop, "aarch64", linker, f"-s {places} start.o main.o")
    assert rules(result) == ["relocation.value"] * has_bug


@linkers("riscv64", {"ld": False, LLD: False, "ld.mold": True})
def test_a_function_that_shrinks_gets_its_new_size(shop, linker, has_bug):
    main = ".globl main\n.type main, @function\nmain: call last; ret\n.size main, . - main\n"
    compile_for(shop, "riscv64", {"main.s": main + "last: li a0, 0x123; ret\n"})
    result = audit_for(shop, "riscv64", linker, "start.o main.o")
    assert rules(result) == ["table.symbols"] * has_bug
    assert ("main has size" in text(result)) == has_bug


@linkers("i386", {"ld": True, LLD: False})
def test_the_address_of_an_ifunc_is_not_in_the_middle_of_a_plt_entry(shop, linker, has_bug):
    """GNU ld is 12 bytes short, and its entries have 8, so the pointer leads into another's."""
    names = "one", "two", "three"
    main = "static int f(void) { return 0; } static void *pick(void) { return f; }\n"
    main += "".join(f'static int {name}(void) __attribute__((ifunc("pick")));\n' for name in names)
    main += "int main(void) { int (*volatile p)(void) = two; return p() + one() + three(); }"
    compile_for(shop, "i386", {"main.c": main}, "-fPIE")
    result = audit_for(shop, "i386", linker, "start.o main.o")
    assert (rules(result), result.unchecked) == (["relocation.ifunc"] * has_bug, {})


@linkers("arm", {"ld": True, LLD: False})
def test_a_distance_in_two_halves_makes_a_plt_entry_canonical(shop, linker, has_bug):
    main = """.globl main
        main: movw r0, #:lower16:(f - (1f + 8)); movt r0, #:upper16:(f - (1f + 8))
        1: add r0, pc, r0; bx lr\n"""
    compile_for(shop, "arm", {"main.s": main, "lib.c": "void f(void) {}"})
    shop.run(f"{LLD} -shared lib.o -o lib.so")
    result = audit_for(shop, "arm", linker, "start.o main.o lib.so")
    assert (rules(result), result.unchecked) == (["relocation.one-address"] * has_bug, {})
