"""CREL is read, and any feature of an object that the model does not understand is named."""

import pytest

from audited import rules
from auditing import audit
from crossing import WITH_LIBC, audit_for, cpus, link_for
from linkmodel.arch import ARCHES
from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.elf_class import ELF32, ELF64
from linkmodel.formats.elf.packed import decode_crel
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import UnknownKind
from linkspec.backends.elf.audit.output import audit_output
from linkspec.backends.elf.auditor import AUDITOR
from linkspec.results import Code
from model_linker import link, refusal
from patching import Patch

CREL = "-Wa,--crel,--allow-experimental-crel"
PROGRAM = """
    int table[40] = {[3] = 30, [39] = 12}, *pointers[] = {&table[39], 0, &table[3], table - 9};
    __attribute__((noinline)) int add(int *a, int *b) { return *a + *b; }
    int main(void) { return add(pointers[0], pointers[2]); }
"""
ODD = """
    .globl main, marked
    main: mov $0x11223344, %eax; call marked; ret
    .section .odd, "aw"
    .quad 0x5566778899, main
    .section .other, "ax"
    marked: jmp *local@GOTPCREL(%rip)
    .section .last, "ax"
    local: ret
"""
needs_clang = pytest.mark.needs("clang-22")


def change(shop, name, how):
    patch = Patch((shop / name).read_bytes())
    how(patch)
    (shop / name).write_bytes(patch.data)


def compile_crel(shop, cpu="x86_64", flags=""):
    shop.write({"main.c": PROGRAM})
    clang = f"clang-22 --target={ARCHES[cpu].triple} -O1 -g -fPIC -c main.c {flags}"
    shop.run(f"{clang} -o plain.o")
    shop.run(f"{clang} {CREL}")


@needs_clang
@pytest.mark.parametrize("cpu", ["x86_64", "aarch64", "riscv64"])
def test_crel_gives_the_entries_that_rela_does(shop, cpu):
    compile_crel(shop, cpu)
    compact, plain = shop.elf("main.o"), shop.elf("plain.o")
    assert SHT.RELA not in {section.type for section in compact.sections}
    assert compact.tables.relocations.tolist() == plain.tables.relocations.tolist() != []


@pytest.mark.needs("clang-22", "ld.lld-22")
@pytest.mark.parametrize("linker", ["ld.lld-22", "ld.linkspec"])
@pytest.mark.parametrize("cpu", cpus(*WITH_LIBC))
def test_a_link_of_crel_objects_is_wholly_checked(shop, cpu, linker):
    compile_crel(shop, cpu)
    plan, data = link_for(shop, cpu, linker, "-shared main.o")
    result = audit_output(plan, data)
    assert (result.findings, result.unchecked, plan.unknowns) == ([], {}, ())
    assert result.checked >= 5


@pytest.mark.needs("clang-22", "ld.lld-22")
@pytest.mark.parametrize("option", ["-r", "-shared --emit-relocs"])
def test_crel_that_a_linker_passes_on_is_checked(shop, option):
    compile_crel(shop)
    plan, data = link_for(shop, "x86_64", "ld.lld-22", f"{option} main.o")
    result = audit_output(plan, data)
    assert (result.findings, result.messages(Code.UNCHECKED_OPTION)) == ([], [])
    patch = Patch(data)
    table = next(s for s in patch.elf.sections if s.name.startswith(".crel.data"))
    patch.poke(table.name, table.size - 1, lambda addend: addend ^ 1, size=1)
    assert audit_output(plan, bytes(patch.data)).findings


@needs_clang
@pytest.mark.parametrize("number", [SHT.LLVM_CREL, SHT.CREL])
def test_the_model_links_either_number(shop, number):
    shop.compile({})
    compile_crel(shop)
    for section in shop.elf("main.o").sections:
        if section.type == SHT.LLVM_CREL:
            change(shop, "main.o", lambda p, name=section.name: p.section(name, type=number))
    link(shop, "start.o main.o")
    assert shop.run("./a.out", check=False).returncode == 42


@pytest.mark.needs("clang-22", "ld.gold")
def test_a_linker_may_refuse_crel_but_not_pass_over_it(shop):
    shop.compile({})
    compile_crel(shop)
    assert audit(shop, "-- ld.bfd start.o main.o -o app").verdicts == {"app": "skip"}
    assert "relocation.value" in rules(audit_for(shop, "x86_64", "ld.gold", "start.o main.o"))


def test_crel_without_addends_has_two_flags_and_offsets_wrap():
    # Two entries, offsets in units of 4: +2 with symbol 5 and type 1, and then -1.
    data = bytes([2 << 3 | 2, 2 << 2 | 3, 5, 1, 0xFC, 0xFF, 0xFF, 0xFF, 0x0F])
    entries, has_addends = decode_crel(ELF32, "", data)
    assert (entries.tolist(), has_addends) == ([(8, 1, 5, 0), (4, 1, 5, 0)], False)


@pytest.mark.parametrize("data", [b"", b"\x0c", b"\x0c\x01", b"\x0c" + b"\x80" * 11 + b"\0"])
def test_damaged_crel_is_an_error(data):
    with pytest.raises(FormatError, match="cut short"):
        decode_crel(ELF64, "x.o", data)


def symbol(name, **fields):
    return lambda patch: patch.symbol(name, ".symtab", **fields)


FEATURES = {
    "section type 0x6fff1234 of odd.o:.odd": lambda p: p.section(".odd", type=0x6FFF1234),
    "section type 0x70000003 of odd.o:.odd": lambda p: p.section(".odd", type=0x70000003),
    "section flags 0x400000 of odd.o:.odd": lambda p: p.section(".odd", flags=0x400003),
    "section flags 0x100 of odd.o:.odd": lambda p: p.section(".odd", flags=0x103),
    "type 0xd of symbol marked in odd.o": symbol("marked", info=0x1D),
    "binding 0xd of symbol marked in odd.o": symbol("marked", info=0xD0),
    "st_other flags 0x80 of symbol marked in odd.o": symbol("marked", other=0x80),
    "section index 0xff21 of symbol marked in odd.o": symbol("marked", shndx=0xFF21),
    "type 0xd of symbol local in odd.o": symbol("local", info=0xD),
}


@pytest.mark.parametrize("words", FEATURES)
def test_an_unknown_feature_is_named_and_costs_only_what_depends_on_it(shop, words):
    shop.compile({"odd.s": ODD})
    shop.run("ld start.o odd.o -o app")
    assert shop.plan("start.o odd.o").unknowns == ()
    change(shop, "odd.o", FEATURES[words])
    assert words in refusal(shop, "start.o odd.o")
    existing = "--existing --linker ld -- start.o odd.o -o app"
    seen = audit(shop, existing)
    assert (seen.status, seen.verdicts) == (3, {"app": "partial"})
    assert words in seen.text
    assert "unchecked-input" in str(seen.results)

    data = (shop / "app").read_bytes()
    (shop / "app").write_bytes(data.replace(b"\x44\x33\x22\x11", b"\x45\x33\x22\x11"))
    assert audit(shop, existing).verdicts == {"app": "fail"}


def test_what_a_linker_makes_of_an_unknown_section_is_shown_and_not_blamed(shop):
    shop.compile({"odd.s": ODD})
    shop.run("ld start.o odd.o -o app")
    changed = bytes(Patch((shop / "app").read_bytes()).poke(".odd", 8, 0).data)
    assert AUDITOR.audit(shop.plan("start.o odd.o"), changed).findings
    change(shop, "odd.o", lambda p: p.section(".odd", type=0x6FFF1234))
    result = AUDITOR.audit(shop.plan("start.o odd.o"), changed)
    assert result.findings == []
    assert result.messages(Code.UNBLAMED_FINDING)


def test_an_unknown_section_puts_the_one_that_it_names_in_doubt(shop):
    shop.compile({"odd.s": ODD})
    change(shop, "odd.o", lambda p: p.section(".rela.odd", type=0x40000015))
    assert ".odd" in {section.name for section in shop.plan("start.o odd.o").doubtful}


def test_a_flag_of_one_cpu_is_unknown_on_another(shop):
    for flags, is_known in (("", True), ("-m32", False)):
        shop.write({"odd.s": ".data; .long 1\n"})
        shop.run(f"gcc {flags} -c odd.s")
        change(shop, "odd.o", lambda p: p.section(".data", flags=3 | SHF.X86_64_LARGE))
        assert (shop.plan("-r odd.o").unknowns == ()) == is_known


@pytest.mark.parametrize(
    ("note", "words", "is_linked"),
    [
        ('.long 4, 0, 0x77; .asciz "GNU"', "the note type 0x77 of 'GNU' in n.o:.note.x", False),
        ('.long 4, 0, 1; .asciz "XYZ"', "the note type 0x1 of 'XYZ' in n.o:.note.x", True),
        ('.long 4, 99, 1; .asciz "GNU"', "a broken note in n.o:.note.x", True),
    ],
)
def test_an_unknown_note_is_named_and_only_gnus_is_refused(shop, note, words, is_linked):
    known = '.long 4, 4, 0xcafe1a7e; .asciz "FDO", "{ }"'
    shop.compile(
        {"n.s": f'.globl main; main: ret\n.section .note.x, "a", @note\n{known}\n{note}\n'}
    )
    (unknown,) = shop.plan("start.o n.o").unknowns
    assert (unknown.kind, unknown.message) == (UnknownKind.INPUT, words)
    if is_linked:
        link(shop, "start.o n.o")
    else:
        assert words in refusal(shop, "start.o n.o")


@needs_clang
def test_a_partition_may_affect_anything(shop):
    shop.write({"main.c": "int main(void) { return 0; }"})
    shop.run("clang-22 -c -fsymbol-partition=part main.c")
    (unknown,) = shop.plan("-e main main.o").unknowns
    assert "SHT_LLVM_SYMPART" in unknown.message
    assert not unknown.is_confined


@needs_clang
@pytest.mark.parametrize(
    ("cpu", "flags"),
    [
        ("x86_64", "-fcf-protection -fbasic-block-address-map -ffat-lto-objects -flto"),
        ("x86_64", "-mcmodel=large -ffunction-sections -fstack-size-section -gz"),
        ("aarch64", "-mbranch-protection=standard"),
        ("riscv64", "-fpatchable-function-entry=2"),
    ],
)
def test_what_clang_writes_is_understood(shop, cpu, flags):
    compile_crel(shop, cpu, flags)
    assert shop.plan("-shared plain.o").unknowns == ()


def test_a_table_of_relocations_of_type_none_needs_no_addends(shop):
    """That is how clang gives a profile's call graph, on any CPU."""
    shop.compile({"main.s": ".data; .reloc ., R_X86_64_NONE, x; .long 0\n"})
    patch = Patch((shop / "main.o").read_bytes()).section(".rela.data", type=SHT.REL, size=16)
    assert len(read_elf("main.o", bytes(patch.data)).tables.relocations) == 1
