"""RISC-V sections from which a linker deletes bytes: rightly, and in each way that is wrong."""

import pytest

from audited import patched, rules, text
from crossing import audit_for, compile_for, link_for, on
from linkmodel.arch.read import read_image
from linkmodel.arch.riscv64 import R
from linkspec.backends.elf.audit.output import audit_output
from patching import Patch, assert_found, plus

CPU = "riscv64"
pytestmark = [on(CPU), pytest.mark.usefixtures("both_ways")]
RELAXING = [pytest.param(name, marks=on(CPU, name)) for name in ("ld", "ld.lld-22", "ld.mold")]

MAIN = """
    .text
    .globl main, second, third
    .type main, @function
main:
    .cfi_startproc
    addi sp, sp, -16
    .cfi_def_cfa_offset 16
    sd ra, 8(sp)
    li a1, 0x123
    call second
    .cfi_offset ra, -8
    xori a2, a1, 0x456
    lui a5, %hi(small)
    lw a0, %lo(small)(a5)
    lui a4, %tprel_hi(own)
    add a4, a4, tp, %tprel_add(own)
    lw a3, %tprel_lo(own)(a4)
    xori a3, a3, 0x789
    xori a4, a3, 0x321
    lla a2, pointers
    tail third
    .cfi_endproc
    .size main, . - main
    .balign 32
    .type second, @function
second:
    ori a0, a0, 0x135
    call third
    beqz a0, main
    .size second, . - second
third:
    andi a0, a0, 0x246
    ret
    .section .sdata, "aw"
    .zero 256
small: .word 0x600df00d
    .section .tdata, "awT"
own: .word 0x7715
    .data
pointers: .dword second, third
    .word third - main
"""
OBJECTS = "start.o main.o"


def spoilt(shop, old, new, flags=""):
    """Linked from a source with one change, and held against the plan for the true one."""
    assert old in MAIN
    compile_for(shop, CPU, {"main.s": MAIN, "wrong.s": MAIN.replace(old, new)}, flags)
    return audit_for(shop, CPU, "ld", f"{OBJECTS} -s", "start.o wrong.o -s")


def changed(shop, change, arguments=OBJECTS, flags=""):
    compile_for(shop, CPU, {"main.s": MAIN}, flags)
    plan, data = link_for(shop, CPU, "ld", arguments)
    assert text(audit_output(plan, data)) == ""
    patch = Patch(data)
    change(patch)
    return audit_output(plan, bytes(patch.data)).findings


@pytest.mark.parametrize("linker", RELAXING)
@pytest.mark.parametrize("options", ["", "--no-relax"])
def test_every_label_is_found_without_a_symbol_table(shop, linker, options):
    compile_for(shop, CPU, {"main.s": MAIN})
    link_for(shop, CPU, linker, f"{OBJECTS} {options}")
    listed = {symbol.name: symbol.value for symbol in shop.elf("app").symbols}
    shop.run("riscv64-linux-gnu-strip app")
    result = audit_output(shop.plan(f"{OBJECTS} {options}"), (shop / "app").read_bytes())
    assert (text(result), result.unchecked) == ("", {})
    names = ("main", "second", "third")
    assert [result.address_of(name) for name in names] == [listed[name] for name in names]
    stated = {symbol.name: symbol.value for symbol in shop.elf("main.o").symbols}
    assert listed["third"] - listed["main"] < stated["third"] - stated["main"]


def test_no_code_may_be_shortened_under_no_relax(shop):
    compile_for(shop, CPU, {"main.s": MAIN})
    result = audit_for(shop, CPU, "ld", f"{OBJECTS} --no-relax", OBJECTS)
    assert_found(result.findings, "structure.options", "was shortened, despite --no-relax")


def test_code_that_shrinks_at_address_zero(shop):
    """A label's address is then less than its offset in the input."""
    compile_for(shop, CPU, {"main.s": MAIN})
    result = audit_for(shop, CPU, "ld", "main.o start.o -Ttext=0")
    assert (text(result), result.unchecked) == ("", {})


def test_a_changed_byte_after_a_deletion(shop):
    result = spoilt(shop, "0x789", "0x799")
    assert rules(result) == ["layout.contents"]
    assert "main.o:.text+0x2b" in text(result)
    assert "holds    79\nshould   78" in text(result)


def test_an_instruction_that_had_to_stay(shop):
    result = spoilt(shop, "    xori a3, a3, 0x789\n", "")
    assert rules(result) == ["layout.contents"]
    assert "as if bytes were deleted that have to stay" in text(result)


def test_a_call_that_was_not_marked_for_relaxation(shop):
    fixed = MAIN.replace("call second", ".option norelax\ncall second\n.option relax")
    compile_for(shop, CPU, {"main.s": fixed, "wrong.s": MAIN})
    assert "layout.contents" in rules(audit_for(shop, CPU, "ld", OBJECTS, "start.o wrong.o -s"))


def test_a_short_jump_for_a_cpu_that_has_none(shop):
    source = ".globl _start\n_start: xori a0, a1, 0x123\nxori a2, a3, 0x456\ntail _start\nebreak\n"
    short = source.replace("tail _start", ".option rvc\nc.j _start\n.option norvc")
    compile_for(shop, CPU, {"main.s": source, "wrong.s": short}, "-march=rv64g")
    assert rules(audit_for(shop, CPU, "ld", "main.o")) == []
    assert "layout.contents" in rules(audit_for(shop, CPU, "ld", "main.o", "wrong.o -s"))


def test_padding_that_was_not_cut(shop):
    compile_for(shop, CPU, {"main.s": MAIN})
    patch = Patch((shop / "main.o").read_bytes())
    markers = [r.type for r in patch.named(".text").relocations if not r.symbol]
    patch.relocation(".text", "", markers.index(R.ALIGN), info=R.NONE)
    (shop / "wrong.o").write_bytes(patch.data)
    result = audit_for(shop, CPU, "ld", OBJECTS, "start.o wrong.o -s")
    assert_found(result.findings, "layout.alignment", "of the 30 bytes of padding before it, 30")


def test_padding_that_does_something(shop):
    compile_for(shop, CPU, {"main.s": MAIN})
    plan, data = link_for(shop, CPU, "ld", f"{OBJECTS} -s")
    second = audit_output(plan, data).address_of("second")
    result = audit_output(plan, patched(read_image("app", data), second - 2, b"\x05\x05"))
    assert rules(result) == ["layout.contents"]
    assert "is not made of no-ops" in text(result)


@pytest.mark.parametrize("field", ["value", "size"])
def test_a_symbol_that_did_not_follow(shop, field):
    findings = changed(shop, lambda p: p.symbol("second", ".symtab", **{field: plus(4)}))
    assert_found(findings, "table.symbols", f"second has {field}")


def test_a_pointer_that_did_not_follow(shop):
    findings = changed(shop, lambda p: p.poke(".data", 8, plus(4)))
    assert_found(findings, "relocation.value", "main.o:.data+0x8")


def test_a_difference_that_did_not_follow(shop):
    findings = changed(shop, lambda p: p.poke(".data", 16, plus(4)))
    assert_found(findings, "relocation.value", "main.o:.data+0x10")


def test_an_unwind_record_that_did_not_follow(shop):
    def lengthen(patch):
        cie = 4 + int.from_bytes(patch.named(".eh_frame").data[:4], "little")
        patch.poke(".eh_frame", cie + 12, plus(4))

    assert_found(changed(shop, lengthen), "unwind.frames", ".eh_frame")


def test_debug_information_that_did_not_follow(shop):
    def lengthen(patch):
        patch.poke(".debug_aranges", patch.named(".debug_aranges").size - 24, plus(4))

    assert_found(changed(shop, lengthen, flags="-g"), "table.unloaded", "R_RISCV_ADD64")


@on(CPU, "ld.lld-22")
@pytest.mark.parametrize(
    ("name", "flags", "rule"),
    [(".rodata", "a", "relocation.value"), (".debug_loclists", "", "table.unloaded")],
)
def test_a_uleb128_difference_that_did_not_follow(shop, name, flags, rule):
    """The assembler is older than these types, so they take the places of two that it knows."""
    table = f"""\n.section {name},"{flags}"\n.8byte 0x1357246813572468
        .reloc ., R_RISCV_SET16, third\n.reloc ., R_RISCV_SUB16, main\n.byte 0x80, 0\n"""
    compile_for(shop, CPU, {"main.s": MAIN + table})
    patch = Patch((shop / "main.o").read_bytes())
    for label, kind in (("third", R.SET_ULEB128), ("main", R.SUB_ULEB128)):
        patch.relocation(name, label, info=lambda old, kind=kind: old >> 32 << 32 | kind)
    (shop / "main.o").write_bytes(patch.data)
    plan, data = link_for(shop, CPU, "ld.lld-22", OBJECTS)
    right = audit_output(plan, data)
    assert (text(right), right.unchecked) == ("", {})
    wrong = audit_output(plan, bytes(Patch(data).poke(name, 8, plus(2), 1).data))
    assert_found(wrong.findings, rule, "R_RISCV_SET_ULEB128")


@pytest.mark.parametrize("linker", RELAXING)
def test_partial_links_delete_nothing(shop, linker):
    compile_for(shop, CPU, {"main.s": MAIN}, "-g")
    result = audit_for(shop, CPU, linker, f"-r {OBJECTS}")
    assert (text(result), result.unchecked) == ("", {})


def test_a_partial_link_that_loses_a_label(shop):
    source = ".text\nfirst: call first\nlabel: ret\n.data\n.dword {}\n"
    sources = {"main.s": source.format("label"), "wrong.s": source.format("first + 8")}
    compile_for(shop, CPU, sources)
    result = audit_for(shop, CPU, "ld", "-r main.o", "-r wrong.o")
    assert_found(result.findings, "partial.keeps-meaning", "leaves an addend as it is")


SCRIPT = """ENTRY(_start) SECTIONS { . = 0x10000;
    .text : { main.o(.text) gap = .; . += %d; start.o(.text) }
    . = ALIGN(0x1000); .tdata : { *(.tdata) } .data : { *(.data) *(.sdata) }
    __global_pointer$ = .; }"""


@pytest.mark.parametrize("linker", RELAXING[:2])
def test_a_script_counts_what_is_left(shop, linker):
    compile_for(shop, CPU, {"main.s": MAIN})
    shop.write({"right.ld": SCRIPT % 8, "wrong.ld": SCRIPT % 12})
    assert text(audit_for(shop, CPU, linker, f"-T right.ld {OBJECTS}")) == ""
    wrong = audit_for(shop, CPU, linker, f"-T right.ld {OBJECTS}", f"-T wrong.ld {OBJECTS}")
    assert rules(wrong) == ["script.placement"]
