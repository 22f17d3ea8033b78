"""What sound linkers do on other CPUs alone is let pass, and no more than that."""

import pytest

from audited import rules, text
from bench import invoke
from crossing import audit_for, compile_for, cpus
from linkspec.shipped import SPECS
from reasons import notes_of
from running import cpu

MAIN = {"main.c": "int level = 42; int main(void) { return level; }"}
SCRIPT = """ENTRY(_start) SECTIONS {{ . = 0x400000; .text : {{ *(.text) {gap} }}
    . = 0x500000; .data : {{ *(.data .sdata) }} /DISCARD/ : {{ *(.eh_frame) }} }}"""


@pytest.mark.parametrize("name", cpus("aarch64"))
def test_relro_over_the_first_data_is_a_fault_only_if_it_can_be_applied(shop, name):
    compile_for(shop, name, MAIN | {"libc.c": "void __libc_start_main(void) {}"})
    bare = audit_for(shop, name, "ld", "-z relro start.o main.o")
    assert text(bare) == ""
    if not any("relro-over-idle-data" in note for note in notes_of(bare)):
        pytest.skip("this GNU ld keeps RELRO off the data")
    assert "structure.relro" in rules(audit_for(shop, name, "ld", "-z relro start.o main.o libc.o"))


@pytest.mark.parametrize("name", cpus("aarch64", "riscv64"))
def test_a_script_is_exact_where_no_thunk_is_called_for(shop, name):
    compile_for(shop, name, MAIN, "-fno-pic -mno-relax" if name == "riscv64" else "-fno-pic")
    shop.write({"a.ld": SCRIPT.format(gap=""), "b.ld": SCRIPT.format(gap="").replace("0x5", "0x6")})
    line = "start.o main.o -T a.ld"
    assert text(audit_for(shop, name, "ld", line)) == ""
    assert rules(audit_for(shop, name, "ld", line, "start.o main.o -T b.ld"))
    if name == "aarch64":
        shop.write({"b.ld": SCRIPT.format(gap=". += 16;")})
        padded = audit_for(shop, name, "ld", line, "start.o main.o -T b.ld")
        assert "the end of .text" in text(padded)


@pytest.mark.parametrize(
    ("name", "case"),
    [
        cpu("aarch64", "aarch64/thunks.yaml+out-of-reach+fixed+call"),
        cpu("i386", "relocations/text-relocation-allowed.yaml+shared"),
        cpu("riscv64", "riscv64/thread-pointer-reach.yaml+zeros-aligned-above-a-page"),
    ],
)
def test_thunks_and_qemus_departures_from_linux_are_no_error(name, case):
    done = invoke("run", SPECS / case, "--arch", name, "-j1")
    assert done.exit_code == 0, done.output
