"""The notes of the inputs, the build id, and the merging of GNU properties."""

import struct
import sys
from pathlib import Path

import pytest

from crossing import on
from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.properties import claimed_properties, claims_landing_pads
from linkmodel.link.emit.phases import link_output
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Code
from patching import Patch, assert_found, plus
from workshop import Workshop

NOTES, PROPERTIES, OPTIONS = "structure.notes", "structure.properties", "structure.options"
SECTION, BUILD_ID = ".note.gnu.property", ".note.gnu.build-id"
FEATURES, ISA_NEEDED, ISA_USED, STACK_SIZE = 0xC0000002, 0xC0008002, 0xC0010002, 1
MODEL = str(Path(sys.executable).with_name("ld.linkspec"))
LINK = "a.o b.o maker.o --build-id=sha1"


def marked(code, *properties):
    """Each property is a type, the size of its value, and the value."""
    lines = "".join(f".long {kind}, {size}\n.quad {value}\n" for kind, size, value in properties)
    header = f'.balign 8\n.long 4, {16 * len(properties)}, 5\n.asciz "GNU"\n'
    return f'{code}\n.section {SECTION},"a",%note\n{header}{lines}.section .note.GNU-stack,""\n'


def note(name, align, value):
    contents = f'.balign {align}\n.long 4, 4, 1\n.asciz "Lab"\n{value}\n.balign {align}\n'
    return f'.section .note.{name},"a",%note\n{contents}'


START = ".globl _start\n_start: endbr64\nret"
SOURCES = {
    "a.s": marked(START, (STACK_SIZE, 8, 64), (FEATURES, 4, 3), (ISA_NEEDED, 4, 2)),
    "b.s": marked("ret", (STACK_SIZE, 8, 32), (FEATURES, 4, 1), (ISA_NEEDED, 4, 4)),
    "maker.s": marked(note("maker", 4, ".long 0x12345678"), (FEATURES, 4, 3), (ISA_USED, 4, 1)),
    "caller.s": marked("endbr64\ncall far@PLT", (FEATURES, 4, 3)),
    "unknown.s": marked("ret", (0xE0000000, 4, 1)),
    "pointer.s": note("pointer", 4, ".long _start"),
    "wide.s": note("wide", 8, ".long 0x5678"),
    "plain.s": "nop",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("notes"))
    shop.compile(SOURCES, "-Wa,-mx86-used-note=no")
    return shop


def audited(shop, arguments, linked_as=None, change=lambda patch: patch, linker="ld"):
    shop.run(f"{linker} {linked_as or arguments} -o out")
    patch = change(Patch((shop / "out").read_bytes()))
    return audit_output(shop.plan(arguments), bytes(patch.data))


def second_note_segment(**fields):
    def change(patch):
        segment = [s for s in patch.image.segments if s.type == PT.NOTE][1]
        offset = patch.elf.header.phoff + patch.image.segments.index(segment) * 56
        return patch._store(patch.records.phdr, offset, segment, fields)

    return change


def property_segment(**fields):
    return lambda patch: patch.segment(PT.GNU_PROPERTY, **fields)


# In LINK's output the three properties start at 16, 32 and 48, with their values 8 bytes on.
@pytest.mark.parametrize(
    ("rule", "words", "change"),
    [
        (NOTES, "maker.o:.note.maker is not in", lambda p: p.poke(".note.maker", 16, 0)),
        (NOTES, "no PT_NOTE holds it", second_note_segment(filesz=plus(-4), memsz=plus(-4))),
        (NOTES, "but p_filesz", second_note_segment(memsz=plus(1 << 30))),
        (NOTES, "is not loaded from", second_note_segment(vaddr=plus(1 << 30))),
        (NOTES, "does not find", second_note_segment(align=8)),
        (NOTES, "all zeros", lambda p: p.poke(BUILD_ID, 16, 0, 20)),
        (NOTES, "has 19 bytes, not 20", lambda p: p.poke(BUILD_ID, 4, 19)),
        (PROPERTIES, "claims SHSTK, which not every", lambda p: p.poke(SECTION, 40, 3)),
        (PROPERTIES, "b.o lacks it", lambda p: p.poke(SECTION, 40, 3)),
        (PROPERTIES, "bits 0x10, which no object", lambda p: p.poke(SECTION, 56, plus(16))),
        (PROPERTIES, "bits 0x4, though an object", lambda p: p.poke(SECTION, 56, 2)),
        (PROPERTIES, "stack size of 0x40, though", lambda p: p.poke(SECTION, 24, 32)),
        (PROPERTIES, "0xc0010002, which not every", lambda p: p.poke(SECTION, 48, ISA_USED)),
        (PROPERTIES, "comes after", lambda p: p.poke(SECTION, 48, FEATURES).poke(SECTION, 56, 1)),
        (PROPERTIES, "cannot have 8 bytes", lambda p: p.poke(SECTION, 36, 8)),
        (PROPERTIES, "holds no note", lambda p: p.poke(SECTION, 8, 7)),
        (PROPERTIES, "no PT_GNU_PROPERTY", property_segment(type=PT.NULL)),
        (PROPERTIES, "does not cover just", property_segment(filesz=plus(8))),
        (PROPERTIES, "is not loaded", property_segment(vaddr=plus(8))),
        (PROPERTIES, "p_align 0x4, not 8", property_segment(align=4)),
        (PROPERTIES, "no PT_NOTE with p_align 8", lambda p: p.segment(PT.NOTE, align=4)),
    ],
)
def test_a_changed_note_is_found(shop, rule, words, change):
    assert_found(audited(shop, LINK, change=change).findings, rule, words)


@pytest.mark.parametrize(
    ("planned", "linked", "rule", "words"),
    [
        ("-z shstk", "", PROPERTIES, "claim SHSTK, though an option"),
        ("plain.o -z ibt", "plain.o", PROPERTIES, "claim IBT, though an option"),
        ("-z x86-64-v4", "", PROPERTIES, "bits 0x8, though an option"),
        ("plain.o", "plain.o -z ibt", PROPERTIES, "plain.o lacks it"),
        ("-r plain.o", "-r plain.o -z ibt", PROPERTIES, "plain.o lacks it"),
        ("--build-id=md5", "", NOTES, "not 16, as md5 gives"),
        ("-r --build-id=md5", "-r", NOTES, "not 16, as md5 gives"),
        ("-r --build-id=0x1234", "-r --build-id=0x1235", OPTIONS, "0x1235, not 0x1234"),
        ("--build-id=none", "", NOTES, "despite --build-id=none"),
        ("--package-metadata={}", "", OPTIONS, "despite --package-metadata"),
        ("--package-metadata={}", "--package-metadata=[]", OPTIONS, "not {} and a zero byte"),
    ],
)
def test_an_option_that_was_passed_over_or_added_is_found(shop, planned, linked, rule, words):
    assert_found(audited(shop, f"{LINK} {planned}", f"{LINK} {linked}").findings, rule, words)


@pytest.mark.parametrize("linker", ["ld", MODEL])
@pytest.mark.parametrize(
    "more", ["", "-r", "pointer.o wide.o", "-z shstk -z x86-64-v4", "--package-metadata={}"]
)
def test_right_notes_pass_and_are_accounted_for(shop, linker, more):
    audit = audited(shop, f"{LINK} {more}", linker=linker)
    assert audit.findings == []
    assert not audit.messages(Code.UNCHECKED_TABLE, Code.EXEMPTION)
    assert audit.account.unchecked_loaded == 0


def test_a_partial_link_may_keep_the_build_id_of_an_input(shop):
    shop.run("ld -r a.o --build-id=sha1 -o identified.o")
    audit = audited(shop, "-r identified.o b.o --build-id=md5")
    assert (audit.findings, audit.account.unchecked_loaded) == ([], 0)


@pytest.mark.parametrize("linker", ["ld", MODEL])
@pytest.mark.parametrize("place", ["/DISCARD/", ".notes", ".text"])
def test_a_script_decides_where_notes_go(shop, linker, place):
    text = "" if place == ".text" else ".text : { *(.text) }"
    body = "*(.text) *(.note.*)" if place == ".text" else "*(.note.*)"
    shop.write({"s.ld": f"SECTIONS {{ . = 0x10000; {text} {place} : {{ {body} }} }}"})
    assert audited(shop, "a.o b.o maker.o -T s.ld", linker=linker).findings == []


def test_the_properties_are_merged_by_the_rule_for_each_type(shop):
    merged = {STACK_SIZE: 64, FEATURES: 1, ISA_NEEDED: 6}
    assert shop.plan(LINK).properties.merged == merged
    assert shop.plan("-shared maker.o").properties.merged == {FEATURES: 3, ISA_USED: 1}
    assert claimed_properties(read_image("out", link_output(shop.plan(LINK)))) == merged


def test_the_model_claims_landing_pads_with_a_plt_and_leaving_them_out_is_noted(shop):
    plan = shop.plan("-shared caller.o")
    image = read_image("out", link_output(plan))
    assert claimed_properties(image) == {FEATURES: 3}
    assert claims_landing_pads(image)
    both, shadow_stack = (struct.pack("<III", FEATURES, 4, bits) for bits in (3, 2))
    audit = audit_output(plan, image.data.replace(both, shadow_stack))
    assert "does not claim IBT" in audit.messages(Code.NOTE)[0]


def test_an_unknown_property_or_note_is_not_passed_over(shop):
    assert "0xe0000000" in audited(shop, "a.o unknown.o").messages(Code.UNCHECKED_INPUT)[0]
    audit = audited(shop, LINK, f"{LINK} --package-metadata={{}}")
    assert audit.findings == []
    assert "owner 'FDO'" in audit.messages(Code.UNCHECKED_TABLE)[0]


@pytest.mark.parametrize("cpu", [pytest.param("aarch64", marks=on("aarch64", "ld"))])
def test_bti_may_be_claimed_for_unmarked_code_only_by_force(shop, cpu):
    shop.write({"arm.s": ".globl _start\n_start: ret"})
    shop.run(f"{cpu}-linux-gnu-as arm.s -o arm.o")
    forced, linker = "arm.o -z force-bti", f"{cpu}-linux-gnu-ld"
    assert audited(shop, forced, linker=linker).findings == []
    assert_found(audited(shop, "arm.o", forced, linker=linker).findings, PROPERTIES, "claims BTI")
    assert_found(audited(shop, forced, "arm.o", linker=linker).findings, PROPERTIES, "claim BTI")
