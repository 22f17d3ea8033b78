"""What RV32 does differently from RV64: C.JAL, addresses that wrap round, and words of 4 bytes."""

import pytest

from audited import patched, rules, text
from auditing import audit
from crossing import audit_for, compile_for, link_for, on
from linkmodel.arch import ARCHES
from linkmodel.arch.code import cpu_of
from linkmodel.arch.read import read_elf, read_image
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Code
from linkspec.run.check import check_run
from linkspec.run.subject import Subject
from linkspec.spec.format import Run
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.driver import driver_runtime
from linkspec.toolchain.errors import MissingTool
from patching import Patch

CPU = "riscv32"
LINKERS = ["ld", pytest.param("ld.lld-22", marks=pytest.mark.needs("ld.lld-22"))]
pytestmark = on(CPU)

CODE = """
    .globl main, near, site, table, wide
    main: li a1, 0x123
    site: call near
        lui a0, %hi(table); addi a0, a0, %lo(table)
        xori a1, a1, 0x456; ret
    near: xori a1, a1, 0x321; ret
    .data
    table: .word 0x11223344
    wide: .word 0, 0
    .reloc wide, R_RISCV_64, table
"""
HIGH = "-Ttext=0x80000000 -Tdata=0xfff00800 start.o main.o"


class Output:
    def __init__(self, shop, linker):
        compile_for(shop, CPU, {"main.s": CODE})
        self.plan, self.data = link_for(shop, CPU, linker, HIGH)
        self.image = read_image("app", self.data)
        self.at = {symbol.name: symbol.value for symbol in read_elf("app", self.data).symbols}

    def flipped(self, address, bits):
        byte = self.image.read(address, 1)[0] ^ bits
        return audit_output(self.plan, patched(self.image, address, bytes([byte])))


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("linker", LINKERS)
def test_code_in_the_upper_half_passes_and_each_wrong_field_is_found(shop, linker):
    output = Output(shop, linker)
    result, site = audit_output(output.plan, output.data), output.at["site"]
    assert (text(result), result.unchecked.total()) == ("", 0)
    assert cpu_of(ARCHES[CPU]).decode(output.image.read(site, 4))[:2] == (2, "jal")

    assert rules(output.flipped(site, 0x08))  # C.JAL's distance.
    assert rules(output.flipped(site + 1, 0x80))  # C.J, which sets no ra.
    assert rules(output.flipped(site + 5, 0x80))  # The top bit of the high part.
    assert "more than an address of 32 bits" in text(output.flipped(output.at["wide"] + 5, 1))


@pytest.mark.parametrize("linker", LINKERS)
def test_a_negative_number_is_an_address_in_the_upper_half(shop, linker):
    compile_for(shop, CPU, {"main.s": ".globl main\nmain: lui a0, %hi(n); addi a0, a0, %lo(n)\n"})
    link = "start.o main.o --defsym n=-0x800"
    assert text(audit_for(shop, CPU, linker, link)) == ""
    assert rules(audit_for(shop, CPU, linker, link, linked_as=link.replace("-0x", "0x")))


@pytest.mark.needs("clang-22", "ld.lld-22")
def test_the_records_of_a_descriptors_deleted_instructions_may_be_emitted(shop):
    code = """.globl main; main:
        .La: auipc a0, %tlsdesc_hi(x); lw a1, %tlsdesc_load_lo(.La)(a0)
        addi a0, a0, %tlsdesc_add_lo(.La); jalr t0, 0(a1), %tlsdesc_call(.La); ret
        .section .tbss, "awT", @nobits; .zero 0x800; x: .zero 4\n"""
    shop.write({"main.s": code})
    compile_for(shop, CPU, {})
    shop.run("clang-22 --target=riscv32-linux-gnu -march=rv32imac -mabi=ilp32 -c main.s")
    plan, data = link_for(shop, CPU, "ld.lld-22", "start.o main.o --emit-relocs")
    assert text(audit_output(plan, data)) == ""
    stray = Patch(data).poke(".rela.text", 8, 0x40)  # The first record's addend.
    assert "table.emitted-relocations" in rules(audit_output(plan, bytes(stray.data)))


def test_the_bits_of_a_short_call_mean_an_addition_on_rv64():
    assert cpu_of(ARCHES["riscv64"]).decode(bytes.fromhex("2120")).is_unknown


@pytest.mark.parametrize(
    "abi", ["rv32imac -mabi=ilp32", "rv32imafc -mabi=ilp32f", "rv32ec -mabi=ilp32e"]
)
def test_a_firmware_build_passes(shop, abi):
    script = """ENTRY(reset)
        MEMORY { rom : ORIGIN = 0x8000000, LENGTH = 64K ram : ORIGIN = 0x80000000, LENGTH = 8K }
        SECTIONS { .text : { *(.text*) } > rom  .data : { *(.data* .sdata*) } > ram AT> rom }"""
    shop.write({"fw.c": "int n = 1; void reset(void) { for (;;) n++; }", "fw.ld": script})
    options = "-fno-pie -static -nostdlib -Wl,--build-id=none -T fw.ld"
    done = audit(shop, f"-- riscv64-linux-gnu-gcc -march={abi} {options} fw.c -o fw.elf")
    assert (done.verdicts, done.results[0]["arch"]) == ({"fw.elf": "pass"}, CPU), done.text


def test_the_c_library_of_rv64_is_not_taken_for_its_own():
    with pytest.raises(MissingTool, match=r"^a C library for riscv32 is not installed$"):
        driver_runtime(find_compiler("gcc", ARCHES[CPU]), "-no-pie", cxx=False)


def test_with_no_ld_so_the_models_loader_runs_a_dynamic_program_and_says_so(shop):
    sources = {"main.c": "int f(void); int main(void) { return f(); }", "f.c": "f() { return 42; }"}
    compile_for(shop, CPU, sources, "-w -fPIC")
    shop.run("riscv64-linux-gnu-ld -m elf32lriscv -shared f.o -o libf.so")
    link_for(shop, CPU, "ld", f"-dynamic-linker {ARCHES[CPU].interpreter} start.o main.o libf.so")
    subject = Subject(shop.folder, "app", {}, lambda *_: None)
    right, wrong = (check_run(Run(exit=status), subject).observations for status in (42, 41))
    assert (right.findings, right.unchecked_facts) == ([], [])
    assert "run: the model's loader stood in for ld.so" in right.messages(Code.UNCONFIRMED_RUN)
    assert [finding.message for finding in wrong.findings] == ["app exited with 42"]
