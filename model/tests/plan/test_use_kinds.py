"""The checks look at one use of each kind. An odd use among plain ones must still be found."""

import pytest

from linkmodel.link.resolve import use_kinds
from linkmodel.link.resolve.uses import distinct_uses

TARGETS = """
.data; .balign 16; plain: .zero 1; odd: .zero 15
.globl open, shielded; .protected shielded; open: shielded: .zero 8
.section .data.loose,"aw"; loose: .zero 8
.section .tdata,"awT"; thread: .zero 8
.section .data.twice,"awG",%progbits,twice,comdat; dropped: .zero 8
.bss; .zero 0x40000000; distant: .zero 8
"""
FIRST = '.section .data.twice,"awG",%progbits,twice,comdat; .zero 8\n'
LOAD = "ldr x0, [x0, :lo12:{}]"
LOW_HALF = "1: auipc a0, %pcrel_hi(plain); 2: nop; addi a0, a0, %pcrel_lo({})"

# The CPU, options, a plain use, an odd one, and what is said of the odd one.
CASES = [
    ("x86_64", "", "lea plain(%rip), %rax", "lea plain+0x7f000000(%rip), %rax", "may not fit"),
    ("x86_64", "", "lea plain(%rip), %rax", "lea plain-0x7f000000(%rip), %rax", "may not fit"),
    ("x86_64", "", "lea plain(%rip), %rax", "lea distant(%rip), %rax", "may not fit"),
    ("x86_64", "", "lea plain(%rip), %rax", "lea dropped(%rip), %rax", "dropped COMDAT"),
    ("x86_64", "", ".quad plain", ".reloc ., R_X86_64_64, .tdata; .quad 0", "thread-local"),
    ("x86_64", "", "call _start", "call absent", "undefined symbol absent"),
    ("x86_64", "-shared", "lea plain(%rip), %rax", "lea open(%rip), %rax", "-fPIC"),
    ("x86_64", "-shared -Bsymbolic", "lea open(%rip), %rax", "lea shielded(%rip), %rax", "-fPIC"),
    ("aarch64", "", LOAD.format("plain"), LOAD.format("odd"), "multiple of 8"),
    ("aarch64", "", LOAD.format("plain"), LOAD.format("loose"), "multiple of 8"),
    (
        "aarch64",
        "",
        ".reloc ., R_AARCH64_TSTBR14, .; nop",
        ".reloc ., R_AARCH64_TSTBR14, . - 0x8004; nop",
        "overflows in any layout",
    ),
    ("riscv64", "", LOW_HALF.format("1b"), LOW_HALF.format("2b"), "high half"),
]


def needing_assembler(case):
    return pytest.param(*case, marks=pytest.mark.needs(f"{case[0]}-linux-gnu-as"))


def complaints(plan):
    return [(type(e), e.message, str(e.section)) for e in (*plan.errors, *plan.permitted_errors)]


@pytest.mark.parametrize(
    ("cpu", "options", "plain", "odd", "complaint"), [*map(needing_assembler, CASES)]
)
def test_an_odd_use_is_found_wherever_it_is(shop, monkeypatch, cpu, options, plain, odd, complaint):
    uses = [plain, plain, odd, plain, odd, plain]
    code = "".join(f'.section .text.{n},"ax"; .balign 4; {use}\n' for n, use in enumerate(uses))
    shop.write({"first.s": FIRST + ".text; .globl _start; _start: nop\n", "a.s": TARGETS + code})
    for name in ("first", "a"):
        shop.run(f"{cpu}-linux-gnu-as -o {name}.o {name}.s")
    found = complaints(shop.plan(f"{options} first.o a.o"))
    assert all(complaint in message for _, message, _ in found)
    places = ["None"] if "undefined" in complaint else ["a.o:.text.2", "a.o:.text.4"]
    assert [section for _, _, section in found] == places

    monkeypatch.setattr(use_kinds, "_keys", lambda _, sites: sites)  # Each is a kind of its own.
    assert complaints(shop.plan(f"{options} first.o a.o")) == found


def test_more_code_of_one_kind_makes_no_more_kinds(shop):
    functions = "".join(f"int v{n}; int f{n}(void) {{ return v{n}; }}\n" for n in range(200))
    shop.compile({"a.c": functions}, "-fno-pic -ffunction-sections -fdata-sections")
    uses = distinct_uses(shop.plan("-e f0 a.o"))
    assert len(list(uses)) == 400
    assert [use.section.name for use in uses.examples] == [".text.f0", ".eh_frame"]
