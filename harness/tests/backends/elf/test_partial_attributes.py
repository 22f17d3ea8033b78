"""What the section headers of an output of -r leave for a later link, and the account of bytes."""

import pytest

from cross import Cross, tools
from linkmodel.formats.elf.abi import SHF, SHT
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Code
from patching import Patch, assert_found, plus
from workshop import Workshop

RULE = "partial.keeps-meaning"
SOURCE = """
    .text; .balign 16; .cfi_startproc; lea .Lwide(%rip), %rax; .cfi_endproc
    .section .rodata.cst16,"aM",@progbits,16; .balign 16; .Lwide: .quad 1, N
    .section .rodata.str1.1,"aMS",@progbits,1; .asciz "nothing refers to this"
    .section .patched,"aM",@progbits,8; .quad .text
    .section .keptN,"awR"; .long 5
    .section .text.ownN,"ax"; .byte 0xc3, N
    .section .metaN,"ao",@progbits,.text.ownN; .long 7
    .section .private,"e"; .long 9
    .section .notable,"a",@note; .balign 4; .long 4, 0, 1; .asciz "abc"
    .section .constants,"a"; .long 0x5151 + N
    .section .lrodata,"al"; .long 0x6161 + N
"""
LINKERS = ["ld.bfd", "ld.lld", "ld.lld-22", "ld.linkspec"]


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("partial"))
    shop.compile({f"{name}.s": SOURCE.replace("N", n) for name, n in ("a1", "b2")})
    return shop


def linked(shop, linker="ld", arguments="-r a.o b.o"):
    shop.run(f"{linker} {arguments} -o out")
    return shop.plan(arguments), Patch((shop / "out").read_bytes())


def audit(plan, patch):
    return audit_output(plan, bytes(patch.data))


@pytest.mark.parametrize("linker", [pytest.param(n, marks=pytest.mark.needs(n)) for n in LINKERS])
def test_a_right_output_has_no_unchecked_loaded_byte(objects, linker):
    plan, patch = linked(objects, linker)
    result = audit(plan, patch)
    assert (result.findings, result.account.unchecked_loaded) == ([], 0)
    assert result.account.checked > sum(s.size for s in patch.elf.sections if s.is_loaded)


@pytest.mark.parametrize(
    ("words", "name", "fields"),
    [
        ("lost SHF_GNU_RETAIN", ".kept1", {"flags": plus(-SHF.GNU_RETAIN)}),
        ("lost SHF_LINK_ORDER", ".meta1", {"flags": plus(-SHF.LINK_ORDER)}),
        ("lost SHF_EXCLUDE", ".private", {"flags": 0}),
        ("lost SHF_X86_64_LARGE", ".lrodata", {"flags": SHF.ALLOC}),
        ("gained SHF_WRITE", ".constants", {"flags": plus(SHF.WRITE)}),
        ("gained SHF_EXECINSTR", ".constants", {"flags": plus(SHF.EXECINSTR)}),
        (".eh_frame has lost SHF_ALLOC", ".eh_frame", {"flags": 0}),
        (".rodata.cst16 has gained SHF_EXECINSTR", ".rodata.cst16", {"flags": plus(SHF.EXECINSTR)}),
        ("no longer leads to a.o:.text.own1", ".meta1", {"link": 1}),
        ("type SHT_PROGBITS, in place of SHT_NOTE", ".notable", {"type": SHT.PROGBITS}),
        ("type SHT_INIT_ARRAY", ".constants", {"type": SHT.INIT_ARRAY}),
        ("entries of 8 bytes", ".patched", {"entsize": 4}),
        ("less aligned", ".rodata.cst16", {"addralign": 8}),
        ("sh_entsize of .rela.text is 0", ".rela.text", {"entsize": 0}),
        ("asks for an executable stack", ".note.GNU-stack", {"flags": SHF.EXECINSTR}),
    ],
)
def test_a_changed_section_header_is_found(objects, words, name, fields):
    plan, patch = linked(objects)
    assert_found(audit(plan, patch.section(name, **fields)).findings, RULE, words)


def test_a_lost_stack_note_is_found(objects):
    plan, patch = linked(objects)
    patch.rename(".note.GNU-stack", ".note.other", ".shstrtab")
    assert_found(audit(plan, patch).findings, RULE, "lacks .note.GNU-stack")


def test_a_lost_request_for_an_executable_stack_is_found(shop):
    shop.compile({"a.s": "ret"}, "-Wa,--execstack")
    plan, patch = linked(shop, arguments="-r a.o")
    assert audit(plan, patch).findings == []
    patch.section(".note.GNU-stack", flags=0)
    assert_found(audit(plan, patch).findings, RULE, "an input asks")


def test_loaded_bytes_that_no_input_has_are_unchecked(objects):
    plan, patch = linked(objects)
    result = audit(plan, patch.poke(".rodata.str1.1", 2, plus(1)))
    assert result.account.unchecked_loaded == len("nothing refers to this")


def riscv_audit(shop, linker, before, align):
    after = f".option norelax; .balign {align}; .globl vector; vector: li a0, 0; ret"
    Cross(shop, "riscv64").compile({"a.s": before, "b.s": after})
    return audit(*linked(shop, linker, "-r a.o b.o"))


@tools("riscv64")
@pytest.mark.needs("ld.lld-22")
def test_alignment_must_outlast_the_relaxation_of_a_later_link(shop):
    gnu, call = "riscv64-linux-gnu-ld", "call vector; ecall"
    assert_found(riscv_audit(shop, gnu, call, 16).findings, RULE, "b.o:.text needs alignment 16")
    for linker, before in [
        ("ld.lld-22", call),  # It adds padding, and an R_RISCV_ALIGN.
        ("ld.linkspec", call),  # It starts a new section.
        (gnu, "ecall"),
    ]:
        result = riscv_audit(shop, linker, before, 16)
        assert (result.findings, result.reasons, result.account.unchecked_loaded) == ([], [], 0)
    doubtful = riscv_audit(shop, gnu, call, 4)
    assert (doubtful.findings, [r.code for r in doubtful.reasons]) == ([], [Code.UNCHECKED_SECTION])


@tools("riscv64")
@pytest.mark.parametrize(("padded_to", "is_kept"), [(16, True), (8, False)])
def test_earlier_padding_may_restore_the_alignment(shop, padded_to, is_kept):
    """The padding ends at offset 32, and the next section starts at 48."""
    before = f"call vector; .skip {26 - padded_to}; .balign {padded_to}; .skip 16"
    assert (riscv_audit(shop, "riscv64-linux-gnu-ld", before, 16).findings == []) == is_kept


@tools("i386")
def test_a_jump_to_the_start_of_a_section_that_moves_is_right(shop):
    source = '.text; jmp 1f; .section .text.cold,"ax"; 1: ret'
    Cross(shop, "i386").compile({"a.s": source, "b.s": source})
    assert audit(*linked(shop, "ld -m elf_i386")).findings == []
