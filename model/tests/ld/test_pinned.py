"""`-Ttext` and its kin, and the thunks that far sections need."""

import pytest

from cross import CPUS, Cross, tools
from model_linker import link, output_of, refusal, section
from real_programs import HELLO, SOURCES

MAIN = {
    "main.c": """
const char digits[] = {1, 2}; int data = 3, zeros[9], large[9] = {1}, *const fixed = &data;
__attribute__((section(".far"))) int far(void) { return digits[1] + *fixed + zeros[8]; }
int main(void) { return far() + data; }
"""
}
PINS = {
    "-Ttext=20000000": {".text": 0x20000000},
    "-Ttext 0x100100 -Tdata=0x101000 -Tbss=0x80000": {
        ".text": 0x100100,
        ".data": 0x101000,
        ".bss": 0x80000,
    },
    "-Tdata=1000000 --section-start .data=2000000": {".data": 0x2000000},
    "--section-start=.far=0x30000000 --section-start=.none=0": {".far": 0x30000000},
}


@pytest.mark.parametrize("name", CPUS)
def test_a_section_goes_where_it_is_pinned(shop, name):
    cpu = Cross(shop, name)
    cpu.start()
    cpu.compile(MAIN)
    for options, addresses in PINS.items():
        link(shop, f"start.o main.o {options}")
        assert {name: section(shop, "a.out", name).address for name in addresses} == addresses
        assert cpu.run().returncode == 8, options


@pytest.mark.parametrize("kind", ["-no-pie", "-pie"])
@pytest.mark.parametrize("pins", ["-Ttext=400000", "-Tdata=2000000,-Tbss=3000000"])
def test_a_pinned_program_runs_with_its_library(shop, kind, pins):
    shop.run(f"gcc -c {SOURCES}/hello.c")
    assert output_of(shop, f"gcc {kind} hello.o -Wl,{pins}") == HELLO


def test_pins_that_cannot_be_kept_are_refused(shop):
    shop.compile(MAIN, "-fPIC")
    for options, words in {
        "-Tdata=500000 -Tbss=500000": "the sections .data and .bss overlap",
        "-Ttext=0 -pie": "no room for the headers",
        "-Ttext=0 -r": "together with -r",
        "--section-start=.far=200000000": "overflows",
        "-Ttext=high": "needs a number",
        "--section-start=500000": "needs a section's name",
    }.items():
        assert words in refusal(shop, f"start.o main.o {options}")


FAR = """
	.globl main
main:	mov x20, x30; bl there; add w0, w0, 1; mov x30, x20; b back_again
	.globl back
back:	add w0, w0, 4; ret
	.section .far, "ax"
	.globl there, back_again
there:	mov w0, 10; ret
back_again: add w0, w0, 2; b back
"""


@tools("aarch64")
@pytest.mark.parametrize(
    "options", ["=0x9000000", "=0x300000000", "=0x9000000 -pie --no-dynamic-linker"]
)
def test_a_far_branch_goes_through_a_thunk(shop, options):
    cpu = Cross(shop, "aarch64")
    cpu.start()
    cpu.compile({"main.s": FAR})
    link(shop, f"start.o main.o --section-start=.far{options}")
    assert cpu.run().returncode == 17


@tools("aarch64")
def test_a_thunk_that_must_move_with_its_module_reaches_only_so_far(shop):
    Cross(shop, "aarch64").compile({"main.s": FAR + ".hidden there, back, back_again\n"})
    said = refusal(shop, "-shared main.o --section-start=.far=0x300000000")
    assert "too far even for a thunk" in said


ERRATUM = """
	.globl main
main:	b 1f; .balign 4096; .skip 4088
1:
first:	adrp x0, value; ldr x1, [sp]; ldr w0, [x0, :lo12:value]; ret
	.data
	.balign 4
value:	.long 9
"""


@tools("aarch64")
@pytest.mark.parametrize(("data", "changed"), [("0x440000", 0), ("0x4000000", 2)])
def test_the_cortex_a53_erratum_is_avoided_if_asked(shop, data, changed):
    """Near its data the ADRP becomes an ADR. Far from it, the last load moves away."""
    cpu = Cross(shop, "aarch64")
    cpu.start()
    cpu.compile({"main.s": ERRATUM})

    def opcodes(option):
        link(shop, f"start.o main.o -Tdata={data} {option}")
        assert cpu.run().returncode == 9
        return [byte & 0x9C for byte in shop.image("a.out").read(cpu.address("first"), 12)[3::4]]

    plain, mended = opcodes(""), opcodes("--fix-cortex-a53-843419")
    assert [n for n in range(3) if plain[n] != mended[n]] == [changed]
