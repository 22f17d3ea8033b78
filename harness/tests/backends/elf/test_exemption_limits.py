"""Faults that resemble an exemption, and that no real linker has, are findings."""

import pytest

from crossing import audit_for, compile_for, cpus
from linkmodel.formats.elf.abi import SHN, STB, STT, STV
from linkspec.backends.elf.audit.output import audit_output
from patching import Patch, assert_found


def findings(shop, sources, arguments, change):
    shop.compile(sources)
    shop.run(f"ld {arguments} -o out")
    patch = Patch((shop / "out").read_bytes())
    plan = shop.plan(f"{arguments} -o out")
    assert audit_output(plan, bytes(patch.data)).findings == []
    change(patch)
    return audit_output(plan, bytes(patch.data)).findings


@pytest.mark.parametrize("name", cpus("riscv64"))
@pytest.mark.parametrize(
    ("section", "rule"), [(".data", "relocation.value"), (".section .remarks", "table.unloaded")]
)
def test_a_section_symbols_addend_does_not_follow_deleted_bytes(shop, name, section, rule):
    source = """.option norvc; .text; .globl main
        main: call main; li a0, 0x123; li a1, 0x456; li a2, 0x789; ret
        {}; .ascii "telling!"; word: .dword 0; .reloc word, R_RISCV_64, .text + {}\n"""
    sources = {"main.s": source.format(section, 12), "wrong.s": source.format(section, 8)}
    compile_for(shop, name, sources)
    assert audit_for(shop, name, "ld", "start.o main.o").findings == []
    wrong = audit_for(shop, name, "ld", "start.o main.o", "start.o wrong.o")
    assert [finding.rule for finding in wrong.findings] == [rule]


def test_ctors_cannot_vanish_from_a_partial_link_that_has_no_init_array(shop):
    sources = {"a.s": '.text; f: ret; .section .ctors, "aw"; .quad f'}
    found = findings(
        shop, sources, "-r a.o", lambda p: p.rename(".rela.ctors", ".rela.other", ".shstrtab")
    )
    assert_found(found, "partial.keeps-meaning", ".ctors is missing")


def test_wrap_does_not_excuse_a_definition_that_is_listed_as_undefined(shop):
    def change(patch):
        patch.symbol("g", ".symtab", shndx=SHN.UNDEF)

    sources = {"a.c": "int g(void) { return 7; } int main(void) { return g(); }"}
    found = findings(shop, sources, "--wrap=f start.o a.o", change)
    assert_found(found, "table.symbols", "g is undefined")


def test_a_symbol_does_not_become_unique_by_a_definition_that_lost(shop):
    def change(patch):
        patch.symbol("v", info=STB.GNU_UNIQUE << 4 | STT.OBJECT)

    sources = {
        "a.s": ".data; .globl v; .type v, %object; v: .long 1",
        "b.s": ".data; .type v, %gnu_unique_object; v: .long 2",
    }
    found = findings(shop, sources, "-shared -z muldefs a.o b.o", change)
    assert_found(found, "export.attributes", "has binding GNU_UNIQUE")


def test_hidden_visibility_does_not_become_internal_in_a_partial_link(shop):
    sources = {"a.s": ".data; .globl v; .hidden v; v: .long 1"}
    found = findings(
        shop, sources, "-r a.o", lambda p: p.symbol("v", ".symtab", other=STV.INTERNAL)
    )
    assert_found(found, "partial.keeps-meaning", "visibility INTERNAL")


@pytest.mark.parametrize("has_table", [True, False])
def test_an_early_terminator_is_a_fault_only_without_a_search_table(shop, has_table):
    def change(patch):
        # The first FDE gives up its last word, which is padding and so reads as a terminator.
        data = patch.named(".eh_frame").data
        start = 4 + int.from_bytes(data[:4], "little")
        length = int.from_bytes(data[start : start + 4], "little")
        assert data[start + length : start + length + 4] == bytes(4)
        patch.poke(".eh_frame", start, length - 4)
        if not has_table:
            patch.poke(".eh_frame_hdr", 2, 0xFFFF, size=2)

    sources = {
        "a.s": "f: .cfi_startproc; .cfi_escape 0, 0, 0, 0; mov $0x11223344, %eax; .cfi_endproc",
        "b.s": "g: .cfi_startproc; .cfi_signal_frame; mov $0x55667788, %eax; .cfi_endproc",
    }
    found = findings(
        shop, sources, "-shared --eh-frame-hdr --no-ld-generated-unwind-info a.o b.o", change
    )
    assert [finding.rule for finding in found] == ([] if has_table else ["unwind.search-table"])
