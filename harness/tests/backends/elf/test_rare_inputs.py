"""Sound inputs that compilers do not write. Each passes, and a wrong output beside it does not."""

import pytest

from audited import audit, link, patched, rules
from crossing import audit_for, compile_for, link_for, on, tool
from linkmodel.arch.read import read_elf, read_image
from linkspec.backends.elf.audit.output import audit_output
from linkspec.backends.elf.audit.ownership import Freedom
from patching import Patch
from reasons import notes_of


def symbol(data, name):
    return next(s.value for s in read_elf("app", data).symbols if s.name == name)


def add_one(data, address):
    image = read_image("app", data)
    load = image.load_at(address)
    return patched(image, address, bytes([data[load.offset + address - load.vaddr] + 1 & 0xFF]))


def is_wholly_right(result):
    return not (result.findings or result.unchecked or result.account.unchecked_loaded)


@on("i386", "ld.lld-22")
@pytest.mark.parametrize("linker", ["ld", "ld.lld-22"])
def test_where_no_code_computes_the_got_its_symbol_gives_it(shop, linker):
    code = ".globl main; main: lea item@GOTOFF(%ebx), %eax; push item@GOT(%ebx); ret"
    compile_for(shop, "i386", {"main.s": f'{code}; .data; item: .ascii "telling"; .long item'})
    plan, data = link_for(shop, "i386", linker, "start.o main.o")
    assert is_wholly_right(audit_output(plan, data))
    wrong = add_one(data, symbol(data, "main") + 2)
    assert rules(audit_output(plan, wrong)) == ["relocation.value"]
    stripped = audit_output(plan, data[:32] + bytes(4) + data[36:48] + bytes(4) + data[52:])
    assert is_wholly_right(stripped)
    lying = Patch(data).symbol("_GLOBAL_OFFSET_TABLE_", ".symtab", value=lambda old: old + 4)
    result = audit_output(plan, bytes(lying.data))
    assert (rules(result), result.unchecked) == (["table.symbols"], {})


@on("riscv64", "ld.lld-22")
def test_a_false_global_pointer_symbol_costs_no_relocation(shop):
    code = ".option relax; .globl _start; _start: lui a0, %hi(one); addi a0, a0, %lo(one);"
    code += " lui a1, %hi(two); addi a1, a1, %lo(two); ret"
    data = '.section .sdata, "aw"; .skip 64; one: .ascii "telling"; two: .ascii "enough"'
    data += "; .globl __global_pointer$; __global_pointer$: .byte 1"
    compile_for(shop, "riscv64", {"main.s": f"{code}; {data}"})
    plan, output = link_for(shop, "riscv64", "ld.lld-22", "--relax-gp main.o")
    assert is_wholly_right(audit_output(plan, output))
    lying = Patch(output).symbol("__global_pointer$", ".symtab", value=lambda old: old + 4)
    result = audit_output(plan, bytes(lying.data))
    assert (rules(result), result.unchecked) == (["table.symbols"], {})
    wrong = add_one(output, symbol(output, "_start") + 3)
    assert rules(audit_output(plan, wrong)) == ["relocation.relaxation"]


@on("i386")
def test_distances_from_a_got_that_was_dropped_must_agree(shop):
    code = ".globl main; main: lea item@GOTOFF(%ebx), %eax; lea main@GOTOFF(%ebx), %ecx; ret"
    compile_for(shop, "i386", {"main.s": f'{code}; .data; item: .ascii "telling"'})
    plan, data = link_for(shop, "i386", "ld", "start.o main.o")
    assert b".got" not in data
    assert is_wholly_right(audit_output(plan, data))
    assert Freedom.ONLY_USE_OF_GOT not in audit_output(plan, data).account.free
    assert rules(audit_output(plan, add_one(data, symbol(data, "main") + 2)))


@on("i386")
@pytest.mark.parametrize("name", ["item", "__ehdr_start"])
def test_the_only_distance_from_a_dropped_got_is_free(shop, name):
    code = f".globl main; main: lea {name}@GOTOFF(%ebx), %eax; ret"
    compile_for(shop, "i386", {"main.s": f'{code}; .data; item: .ascii "telling"'})
    result = audit_output(*link_for(shop, "i386", "ld", "start.o main.o"))
    assert is_wholly_right(result)
    assert result.account.free[Freedom.ONLY_USE_OF_GOT] == 4


@on("i386", "ld.lld-22")
@pytest.mark.parametrize("linker", ["ld", "ld.lld-22"])
@pytest.mark.parametrize(("kind", "relocation"), [("", "R_386_32"), ("-pie", "R_386_PC32")])
def test_code_that_names_the_got_must_agree_with_its_users(shop, linker, kind, relocation):
    code = ".globl main; main: call load; lea item@GOTOFF(%ebx), %eax; push item@GOT(%ebx); ret;"
    code += '.section .text.load, "ax"; load: .byte 0xbb;'
    code += f".reloc ., {relocation}, _GLOBAL_OFFSET_TABLE_; .long 0; mov $0x12345678, %eax; ret"
    compile_for(shop, "i386", {"main.s": f'{code}; .data; item: .ascii "telling"'})
    field = symbol(link_for(shop, "i386", linker, f"start.o main.o {kind}")[1], "load") + 1
    plan, data = link_for(shop, "i386", linker, f"start.o main.o -s {kind}")
    assert is_wholly_right(audit_output(plan, data))
    assert "relocation.value" in rules(audit_output(plan, add_one(data, field)))


@pytest.mark.parametrize("linker", ["ld", "ld.lld-22", "ld.linkspec"])
@pytest.mark.parametrize(
    ("cpu", "state", "elsewhere"),
    [
        pytest.param("aarch64", "", "40000094", marks=on("aarch64", "ld.lld-22")),
        pytest.param("arm", ".arm", "400000eb", marks=on("arm", "ld.lld-22")),
        pytest.param("arm", ".arch armv4t; .thumb", "00f080f8", marks=on("arm", "ld.lld-22")),
    ],
)
def test_on_arm_a_call_to_a_missing_weak_function_must_be_harmless(
    shop, linker, cpu, state, elsewhere
):
    code = f"{state}; .weak f; .globl _start; .type _start, %function; _start: bl f;"
    compile_for(shop, cpu, {"main.s": f"{code} b 1f; .word 0x12345678, 0x87654321; 1: nop"})
    plan, data = link_for(shop, cpu, linker, "main.o")
    assert is_wholly_right(audit_output(plan, data))
    image, call = read_image("app", data), symbol(data, "_start") & ~1
    for wrong in (bytes.fromhex(elsewhere), b"\xff" * 4):
        assert not is_wholly_right(audit_output(plan, patched(image, call, wrong)))


SUBTRACTS = """
    .globl value
    value: push %ebx; call 1f
    1: pop %ebx; add $_GLOBAL_OFFSET_TABLE_+(.-1b), %ebx
    mov %gs:0, %eax
    site: {}
    mov (%eax), %eax; pop %ebx; ret
"""


@on("i386", "qemu-i386")
@pytest.mark.parametrize("linker", ["ld", "ld.linkspec"])
@pytest.mark.parametrize(
    ("kind", "instruction"),
    [
        ("", "sub $own@tpoff, %eax"),
        ("", "sub own@gottpoff(%ebx), %eax"),
        ("-shared", "sub own@gottpoff(%ebx), %eax"),
        ("-shared -Bsymbolic", "sub own@gottpoff(%ebx), %eax"),
    ],
)
def test_an_offset_that_is_subtracted_from_the_thread_pointer(shop, linker, kind, instruction):
    sources = {
        "value.s": SUBTRACTS.format(instruction),
        "own.c": "__thread int before = 1, own = 42, after = 2;",
        "main.c": "int value(void); int main(void) { return value(); }",
    }
    compile_for(shop, "i386", sources, "-fPIC")
    others = "" if kind else "start.o main.o"
    plan, data = link_for(shop, "i386", linker, f"{kind} {others} value.o own.o")
    assert is_wholly_right(audit_output(plan, data))
    field = symbol(data, "site") + (1 if "$" in instruction else 2)
    assert rules(audit_output(plan, add_one(data, field)))
    if kind:
        shop.run([tool("i386", "gcc"), "main.o", "./app", "-o", "program"])
        run = ["qemu-i386", "-L", "/usr/i686-linux-gnu", "./program"]
        assert shop.run(run, check=False).returncode == 42


@on("aarch64", "ld.lld")
def test_listed_code_may_lie_in_the_middle_where_calls_may_need_thunks(shop):
    functions = " ".join(f"int f{n}(void) {{ return {n + 5}; }}" for n in range(4))
    sources = {"main.c": f"{functions} int main(void) {{ return 0; }}"}
    compile_for(shop, "aarch64", sources, "-O1 -fno-pic -ffunction-sections")
    shop.write({"order": "f3\nf1\n", "other": "f1\nf3\n"})
    asked, other = (f"start.o main.o --symbol-ordering-file={name}" for name in ("order", "other"))
    assert rules(audit_for(shop, "aarch64", "ld.lld", asked)) == []
    assert rules(audit_for(shop, "aarch64", "ld.lld", asked, other)) == ["structure.options"]


def test_a_program_of_nothing_but_tbss_needs_no_segment(shop):
    shop.compile({"a.s": '.section .tbss,"awT",@nobits; .globl _start; _start: .zero 8'})
    assert "structure.segments" not in rules(audit(shop, "a.o"))


def test_an_option_may_raise_the_stack_size_that_an_object_states(shop):
    note = '.section .note.gnu.property,"a"; .p2align 3; .long 4, 16, 5; .asciz "GNU"'
    shop.compile({"main.s": f".globl main; main: ret; {note}; .long 1, 8; .quad 0x1000"})
    assert rules(audit(shop, "main.o -e main -z stack-size=0x9000")) == []
    wrong = audit(shop, "main.o -e main", linked_as="main.o -e main -z stack-size=0x9000")
    assert "structure.properties" in rules(wrong)


@pytest.mark.needs("ld.lld-22")
@pytest.mark.parametrize("linker", ["ld", "ld.lld-22"])
def test_an_addend_counts_from_the_merged_string_that_its_symbol_names(shop, linker):
    strings = '.section .names,"MS",@progbits,1; first: .asciz "one"; second: .asciz "two"'
    offsets = '.section .offsets,""; .ascii "telling!"; .long second - 1; .quad first - 1'
    shop.compile({"main.s": f".globl main; main: ret; {strings}; {offsets}"})
    plan, data = link(shop, linker, "start.o main.o")
    result = audit_output(plan, data)
    assert not result.findings
    assert "2 relocations checked" in " ".join(notes_of(result))
    field = data.index(b"telling!") + 8
    wrong = data[:field] + bytes([data[field] + 1 & 0xFF]) + data[field + 1 :]
    assert rules(audit_output(plan, wrong)) == ["table.unloaded"]
