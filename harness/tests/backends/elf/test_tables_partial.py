"""Outputs of -r."""

import pytest

import many_sections
import patching
from linkmodel.formats.elf.abi import SHF, SHN, SHT, STV
from linkspec.backends.elf.audit.output import audit_output
from patching import LINKS, Patch, assert_found, cases, plus
from reasons import notes_of
from workshop import LINKERS

bench = patching.bench

RULE, TABLE = "partial.keeps-meaning", ".symtab"


def retarget(patch, old, new):
    symbol = patch.index(new, TABLE) << 32
    patch.relocation(".text", old, info=lambda info: info & 0xFFFFFFFF | symbol)


def swap_constructors(patch):
    first, second = (r.addend for r in patch.named(".init_array").relocations)
    patch.relocation(".init_array", ".text", addend=second)
    patch.relocation(".init_array", ".text", 1, addend=first)


def patch_one_field_twice(patch):
    patch.relocation(".text", "plain", offset=patch.named(".text").relocations[0].offset)


@cases(
    ("part", "structure.header", "e_type", lambda p: p.header(type=2)),
    ("part", RULE, "section header table", lambda p: p.header(shoff=plus(64))),
    ("part", RULE, "missing, changed", lambda p: p.poke(".text.shared_code", 1, 0)),
    ("part", RULE, "no such relocation", lambda p: p.relocation(".text", "plain", info=0)),
    ("part", RULE, "gained a relocation", lambda p: p.relocation(".text", "plain", offset=plus(1))),
    ("part", RULE, "became other", lambda p: retarget(p, "plain", "other")),
    ("part", RULE, "became plain+0x0", lambda p: p.relocation(".text", "plain", addend=0)),
    ("part", RULE, "became .data", lambda p: p.relocation(".text", ".data", addend=plus(4))),
    ("part", RULE, "became .bss", lambda p: p.relocation(".text", ".bss", addend=plus(4))),
    (
        "part",
        RULE,
        "became .debug_str",
        lambda p: p.relocation(".debug_info", ".debug_str", addend=plus(1)),
    ),
    (
        "part",
        RULE,
        "became .rodata.str",
        lambda p: p.relocation(".data.rel.ro.local", ".rodata.str1.1", addend=plus(6)),
    ),
    ("part", "layout.init-order", "comes before", swap_constructors),
    ("part", RULE, "lost its unwind", lambda p: p.relocation(".eh_frame", ".text", addend=plus(1))),
    ("part", RULE, "has changed", lambda p: p.poke(".eh_frame", 0x24, plus(1))),
    ("part", RULE, "no longer a global", lambda p: p.symbol("word", TABLE, shndx=SHN.UNDEF)),
    ("part", RULE, "no longer stands", lambda p: p.symbol("word", TABLE, value=plus(1))),
    ("part", RULE, "fixed no longer", lambda p: p.symbol("fixed", TABLE, value=plus(1))),
    ("part", RULE, "binding GLOBAL", lambda p: p.symbol("fallback", TABLE, info=0x12)),
    ("part", RULE, "become strong", lambda p: p.symbol("optional", TABLE, info=0x10)),
    ("part", RULE, "visibility DEFAULT", lambda p: p.symbol("secret", TABLE, other=STV.DEFAULT)),
    (
        "part",
        RULE,
        "no longer COMMON",
        lambda p: p.symbol("tentative", TABLE, shndx=p.named(".bss").number),
    ),
    (
        "part",
        "resolution.common-alignment",
        "not 32",
        lambda p: p.symbol("tentative", TABLE, value=4),
    ),
    ("part", RULE, "needs alignment 64", lambda p: p.section(".tdata", addralign=8)),
    ("part", RULE, "SHF_TLS", lambda p: p.section(".tdata", flags=plus(-SHF.TLS))),
    ("part", RULE, "lost its type", lambda p: p.section(".init_array", type=SHT.PROGBITS)),
    ("part", RULE, "become weak", lambda p: p.symbol("plain", TABLE, info=0x20)),
    ("part", RULE, "optional has become a", lambda p: p.symbol("optional", TABLE, shndx=SHN.ABS)),
    ("part", RULE, "own has become a global", lambda p: p.symbol("own", TABLE, info=0x11)),
    ("part", RULE, "gained SHF_MERGE", lambda p: p.section(".data", flags=plus(SHF.MERGE))),
    ("part", RULE, "gained SHF_EXCLUDE", lambda p: p.section(".data", flags=plus(SHF.EXCLUDE))),
    ("part", RULE, "would split", lambda p: p.section(".rodata.str1.1", flags=plus(-SHF.STRINGS))),
    ("part", RULE, "joined the group", lambda p: p.poke(".group", 4, p.named(".data").number)),
    ("part", RULE, "has gained a", patch_one_field_twice),
    ("part", RULE, "left its group", lambda p: p.poke(".group", 0, 0)),
)
def test_a_changed_output_is_found(bench, link, rule, words, change):
    assert_found(bench.findings(link, change), rule, words)


def test_two_variables_in_one_place_are_found(shop):
    shop.compile({"a.c": "int a = 7;", "b.c": "int b = 7;"})
    shop.run("ld -r a.o b.o -o out")
    patch = Patch((shop / "out").read_bytes()).symbol("b", TABLE, value=0)
    findings = audit_output(shop.plan("-r a.o b.o"), bytes(patch.data)).findings
    assert_found(findings, RULE, "a.o:.data and b.o:.data overlap")


@pytest.mark.parametrize("linker", LINKERS[:-1])  # mold 1.10's -r is among the known bugs.
def test_right_linkers_draw_no_finding(bench, linker):
    plan, data = bench.link(LINKS["part"], linker)
    audit = audit_output(plan, data)
    assert (audit.findings, audit.unchecked) == ([], {})
    assert audit.checked == sum(len(section.relocations) for section in plan.live)


@pytest.mark.parametrize("kind", ["-r", "-shared"])
def test_a_pointer_past_the_last_string_is_unchecked(shop, kind):
    strings = '.section .debug_str,"MS",@progbits,1\n.asciz "a"\n'
    shop.compile({"a.s": strings + '.section .debug_info,""\n.long .debug_str + 2, 77'})
    shop.run(f"ld {kind} a.o -o out")
    audit = audit_output(shop.plan(f"{kind} a.o"), (shop / "out").read_bytes())
    assert audit.findings == []
    assert "outside the entries" in " ".join((*audit.unchecked, *notes_of(audit)))


def test_a_section_with_a_reserved_number_is_audited_like_any_other(shop):
    shop.compile({"a.s": many_sections.source()})
    shop.run("ld -r a.o -o out")
    plan, patch = shop.plan("-r a.o"), Patch((shop / "out").read_bytes())
    audit = audit_output(plan, bytes(patch.data))
    assert (audit.findings, audit.unchecked) == ([], {})

    # One is given its section's number as it is, and the extended index of the other is lost.
    names = {s.section_number: s.name for s in patch.elf.symbols if s.name.startswith("v")}
    absolute, undefined = names[SHN.ABS], names[SHN.XINDEX]
    patch.symbol(absolute, TABLE, shndx=SHN.ABS)
    patch.poke(".symtab_shndx", 4 * patch.index(undefined, TABLE), 0)
    findings = audit_output(plan, bytes(patch.data)).findings
    assert_found(findings, RULE, absolute)
    assert_found(findings, RULE, undefined)
