"""Each check of headers, segments, tags and options fails on a real output with one change."""

import pytest

import patching
from linkmodel.formats.elf.abi import DF_1, DT, ET, PF, PT
from linkspec.backends.elf.audit.output import audit_output
from patching import LINKS, Patch, assert_found, cases, plus
from workshop import LINKERS

bench = patching.bench

HEADER, SEGMENTS, DYNAMIC = "structure.header", "structure.segments", "structure.dynamic"
INTERPRETER, STACK, OPTIONS = "structure.interpreter", "structure.stack", "structure.options"
RELRO, TLS = "structure.relro", "structure.tls"


def share_page_with_code(patch, offset_shift):
    """The segment after the code starts right behind it, in the same page."""
    code = patch.find("RX")
    following = patch.image.loads[patch.image.loads.index(code) + 1]
    offset = code.offset + code.filesz + offset_shift
    size = following.end - code.end
    patch.segment(following, vaddr=code.end, offset=offset, filesz=size, memsz=size)


def share_page_with_data(patch):
    """A read-only segment starts right behind the writable one, in the same page."""
    data = patch.find("RW")
    place = {"vaddr": data.end, "offset": data.offset + data.memsz}
    patch.segment(PT.GNU_STACK, type=PT.LOAD, flags=PF.R, memsz=1, align=data.align, **place)


def lower_alignments(patch):
    for load in patch.image.loads:
        patch.segment(load, align=0x1000)


def drop_loads(patch):
    for load in patch.image.loads:
        patch.segment(load, type=PT.NULL)


def move_program_headers_to_the_end(patch):
    patch.segment(PT.PHDR, type=PT.NULL)
    start, size = patch.elf.header.phoff, patch.elf.header.phnum * patch.records.phdr.size
    patch.header(phoff=len(patch.data))
    patch.data += patch.data[start : start + size]


def add_interpreter(patch):
    names = patch.named(".shstrtab")
    patch.segment(PT.GNU_STACK, type=PT.INTERP, offset=names.offset + 1, filesz=names.size - 1)


@cases(
    ("static", HEADER, "not an ELF file", lambda p: p.header(ident=b"#!/bin/sh")),
    ("static", HEADER, "e_type is 3", lambda p: p.header(type=ET.DYN)),
    ("pie", HEADER, "e_type is 2", lambda p: p.header(type=ET.EXEC)),
    ("static", HEADER, "e_machine", lambda p: p.header(machine=183)),
    ("lib", HEADER, "ELF version", lambda p: p.header(version=0)),
    ("static", HEADER, "e_version is 0", lambda p: p.header(version=0)),
    ("static", HEADER, "e_ehsize is 0", lambda p: p.header(ehsize=0)),
    ("lib", HEADER, "OS ABI 9", lambda p: p.header(ident=lambda i: i[:7] + b"\x09")),
    ("static", SEGMENTS, "program header table", lambda p: p.header(phentsize=8)),
    ("static", SEGMENTS, "p_filesz above", lambda p: p.segment("RX", memsz=1)),
    ("static", SEGMENTS, "cannot be mapped", lambda p: p.segment("RX", offset=plus(-8))),
    ("static", SEGMENTS, "inside the", lambda p: p.segment("RX", memsz=plus(0x1000))),
    ("static", SEGMENTS, "last address", lambda p: p.segment("RW", memsz=2**64 - 1)),
    ("static", SEGMENTS, "bytes of zeros", lambda p: p.segment("RW", memsz=1 << 24)),
    ("static", SEGMENTS, "listed before", lambda p: p.swap("RX", "RW")),
    ("static", SEGMENTS, "page zero", lambda p: p.segment("R", vaddr=0)),
    ("static", SEGMENTS, "no power of two", lambda p: p.segment("RX", align=0x1800)),
    ("static", SEGMENTS, "2 PT_TLS", lambda p: p.segment(PT.GNU_STACK, type=PT.TLS)),
    ("static", SEGMENTS, "PT_TLS at", lambda p: p.segment(PT.TLS, offset=plus(8))),
    ("pie", SEGMENTS, "PT_PHDR comes after", lambda p: p.swap(PT.PHDR, PT.GNU_STACK)),
    ("pie", SEGMENTS, "PT_PHDR comes after PT_INTERP", lambda p: p.swap(PT.PHDR, PT.INTERP)),
    ("pie", SEGMENTS, "p_offset should be 0x40", lambda p: p.segment(PT.PHDR, offset=0)),
    ("static", "layout.contents", "has p_filesz", lambda p: p.segment("RX", filesz=plus(-9))),
    ("static", "layout.bss", "and would need", lambda p: p.segment("RW", memsz=plus(-8))),
    ("pie", SEGMENTS, "no PT_PHDR", lambda p: p.segment(PT.PHDR, type=PT.NULL)),
    ("pie", SEGMENTS, "e_phoff", lambda p: p.segment(PT.PHDR, offset=0, vaddr=0)),
    ("static", SEGMENTS, "no loadable segment", drop_loads),
    ("pie", SEGMENTS, "headers are not loaded", move_program_headers_to_the_end),
    ("pie", "layout.permissions", "PT_PHDR cannot be read", lambda p: p.segment("R", flags=0)),
    ("big", "layout.permissions", "DT_SYMTAB cannot be read", lambda p: p.segment("R", flags=1)),
    ("lib", "layout.init-order", "defines _init", lambda p: p.tag(DT.RELACOUNT, becomes=DT.INIT)),
    ("copy", RELRO, "copy of big", lambda p: p.segment(PT.GNU_RELRO, memsz=plus(0x21000))),
    ("big", "layout.alignment", "base aligned", lower_alignments),
    ("pie", SEGMENTS, "no load base", lambda p: p.segment("R", align=1 << 62)),
    ("pie", INTERPRETER, "cannot have", lambda p: p.segment(PT.INTERP, filesz=plus(1 << 20))),
    ("static", "layout.permissions", "cannot be executed", lambda p: share_page_with_code(p, 0)),
    ("static", "layout.permissions", "cannot be written", share_page_with_data),
    ("static", "layout.contents", "changes its bytes", lambda p: share_page_with_code(p, -0x1000)),
    ("pie", INTERPRETER, "no PT_INTERP", lambda p: p.segment(PT.INTERP, type=PT.NULL)),
    ("pie", INTERPRETER, "zero byte", lambda p: p.segment(PT.INTERP, filesz=plus(-1))),
    ("pie", INTERPRETER, "is /Lib64", lambda p: p.poke(".interp", 1, ord("L"), 1)),
    ("pie", INTERPRETER, "is not loaded", lambda p: p.segment(PT.INTERP, vaddr=1 << 40)),
    ("static", INTERPRETER, "a static program", add_interpreter),
    ("static", STACK, "no object asks", lambda p: p.segment(PT.GNU_STACK, flags=7)),
    ("lib", STACK, "without PT_GNU_STACK", lambda p: p.segment(PT.GNU_STACK, type=PT.NULL)),
    ("asked", STACK, "despite -z execstack", lambda p: p.segment(PT.GNU_STACK, flags=6)),
    ("asked", STACK, "stack-size", lambda p: p.segment(PT.GNU_STACK, memsz=0)),
    ("lib", DYNAMIC, "no PT_DYNAMIC", lambda p: p.segment(PT.DYNAMIC, type=PT.NULL)),
    ("lib", DYNAMIC, "no DT_NULL", lambda p: p.segment(PT.DYNAMIC, filesz=32, memsz=32)),
    ("lib", DYNAMIC, "no DT_RELAENT", lambda p: p.drop(DT.RELAENT)),
    ("big", DYNAMIC, "lacks DT_SYMTAB", lambda p: p.drop(DT.SYMTAB)),
    ("lib", DYNAMIC, "DT_SYMENT is 16", lambda p: p.tag(DT.SYMENT, 16)),
    ("lib", DYNAMIC, "different values", lambda p: p.tag(DT.RUNPATH, becomes=DT.SONAME)),
    ("lib", DYNAMIC, "string table", lambda p: p.tag(DT.STRSZ, 5)),
    ("lib", DYNAMIC, "only DT_RELA", lambda p: p.tag(DT.RELACOUNT, becomes=DT.REL)),
    ("lib", DYNAMIC, "are RELATIVE", lambda p: p.tag(DT.RELACOUNT, plus(1))),
    ("lib", DYNAMIC, "writes to the dynamic", lambda p: p.segment("RW", flags=PF.R)),
    ("pie", DYNAMIC, "start of the GOT", lambda p: p.tag(DT.PLTGOT, 0x100)),
    ("pie", "got.reserved", "no DT_PLTGOT", lambda p: p.drop(DT.PLTGOT)),
    ("lib", "plt.bind-now", "-z now", lambda p: p.tag(DT.FLAGS, 0).tag(DT.FLAGS_1, DF_1.NODELETE)),
    ("pie", "plt.lazy", "-z lazy", lambda p: p.tag(DT.FLAGS_1, plus(DF_1.NOW))),
    ("lib", "relocation.text-is-marked", "-z text", lambda p: p.tag(DT.FLAGS, plus(4))),
    ("lib", "export.hashed", "--hash-style", lambda p: p.drop(DT.HASH)),
    ("lib", "library.soname", "DT_SONAME is absent", lambda p: p.drop(DT.SONAME)),
    ("lib", "library.soname", "path is a, not /a", lambda p: p.tag(DT.RUNPATH, plus(1))),
    ("lib", "library.soname", "new-dtags", lambda p: p.tag(DT.RUNPATH, becomes=DT.RPATH)),
    ("lib", OPTIONS, "-z nodelete", lambda p: p.tag(DT.FLAGS_1, DF_1.NOW)),
    ("lib", OPTIONS, "dlopen refuses", lambda p: p.tag(DT.FLAGS_1, plus(DF_1.PIE))),
    ("lib", OPTIONS, "not 0xabcdef01", lambda p: p.poke(".note.gnu.build-id", 16, 0)),
    ("lib", OPTIONS, "despite --build-id", lambda p: p.segment(PT.NOTE, type=PT.NULL)),
    ("asked", OPTIONS, "max-page-size", lambda p: p.segment("RX", align=0x1000)),
    ("lib", RELRO, "no PT_GNU_RELRO", lambda p: p.segment(PT.GNU_RELRO, type=PT.NULL)),
    ("lib", RELRO, "stays writable", lambda p: p.segment(PT.GNU_RELRO, memsz=plus(-1))),
    ("lib", RELRO, "made read-only", lambda p: p.segment(PT.GNU_RELRO, memsz=plus(0x1000))),
    ("lib", RELRO, "not mapped", lambda p: p.segment(PT.GNU_RELRO, memsz=plus(0x9000))),
    ("static", TLS, "no PT_TLS", lambda p: p.segment(PT.TLS, type=PT.NULL)),
    ("static", TLS, "p_align 0x8", lambda p: p.segment(PT.TLS, align=8)),
    ("static", TLS, "p_filesz above", lambda p: p.segment(PT.TLS, filesz=plus(1))),
)
def test_a_changed_output_is_found(bench, link, rule, words, change):
    assert_found(bench.findings(link, change), rule, words)


@pytest.mark.parametrize(
    ("link", "option", "rule", "words"),
    [
        ("lib", "-z norelro", RELRO, "despite -z norelro"),
        ("asked", "-z noexecstack", STACK, "-z noexecstack"),
        ("static", "-Ttext-segment=0x800000", OPTIONS, "not at 0x800000"),
        ("static", "-Tdata=900000", OPTIONS, "though 0x900000 was asked for"),
        ("static", "-z max-page-size=0x10000", OPTIONS, "max-page-size"),
        ("pie", "--no-dynamic-linker", INTERPRETER, "names the interpreter"),
        ("static", "-S", "table.sections", "not stripped"),
        ("static", "-s", "table.symbols", "not stripped"),
    ],
)
def test_an_option_that_was_passed_over_is_found(bench, link, option, rule, words):
    assert_found(bench.findings(link, lambda patch: None, option), rule, words)


@pytest.mark.parametrize(
    ("arguments", "change", "words"),
    [
        ("-shared call.o -z lazy", plus(0x1000), "lazy slot of far"),
        ("-shared load.o --no-relax", plus(-1), "GOT slot of v"),
    ],
)
def test_relro_is_held_against_got_slots(shop, arguments, change, words):
    """The last page of RELRO holds nothing but slots."""
    slots = "".join(f"v{n}: mov v{n}@GOTPCREL(%rip), %rax\n" for n in range(520))
    shop.compile({"call.s": "call far@PLT", "load.s": slots})
    shop.run(f"ld {arguments} -z relro -o out")
    patch = Patch((shop / "out").read_bytes()).segment(PT.GNU_RELRO, memsz=change)
    findings = audit_output(shop.plan(f"{arguments} -z relro"), bytes(patch.data)).findings
    assert_found(findings, RELRO, words)


def test_segments_that_share_a_large_page_are_found(bench):
    arguments = LINKS["static"].replace("0x1000", "0x10000")
    patch = Patch(bench.link(LINKS["static"])[1])
    for load in patch.image.loads:
        patch.segment(load, align=0x10000)
    patch.segment("RW", type=PT.NULL)
    findings = audit_output(bench.shop.plan(arguments), bytes(patch.data)).findings
    assert_found(findings, OPTIONS, "share a page")


@pytest.mark.parametrize(
    "habit",
    [
        lambda p: p.header(shoff=0, shnum=0, shstrndx=0),
        lambda p: p.header(shoff=0x7FFD12345678, shnum=0xBEEF, shentsize=0x55, shstrndx=0x1234),
        lambda p: p.header(shoff=0x7FFD12345678),
        lambda p: p.segment(PT.GNU_STACK, type=PT.NULL),
        lambda p: p.segment(PT.GNU_STACK, type=PT.LOAD, vaddr=0, offset=3),
    ],
)
def test_a_habit_that_harms_no_program_is_no_fault(bench, habit):
    assert bench.findings("static", habit) == []


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("link", ["static", "big"])
def test_right_linkers_draw_no_finding(bench, link, linker):
    assert audit_output(*bench.link(LINKS[link], linker)).findings == []
