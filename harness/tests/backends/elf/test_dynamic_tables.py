"""Every byte of the dynamic symbol, string, hash, version and unwind tables has an owner, and a
change to one that could matter is found, or is at least left unchecked."""

import struct

import pytest

import patching
from audited import audit, link, rules
from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import DT, PT, SHN, STT, STV
from linkmodel.formats.elf.hash_tables import gnu_hash, gnu_hashes
from linkspec.backends.elf.audit import ownership
from linkspec.backends.elf.audit.output import audit_output
from linkspec.backends.elf.audit.ownership import Freedom
from patching import LINKS, Patch, assert_found, cases, plus
from workshop import LINKERS

bench = patching.bench

HASHED, DYNAMIC, COPY = "export.hashed", "structure.dynamic", "relocation.copy"
SEARCH, FRAMES, SECTIONS = "unwind.search-table", "unwind.frames", "table.sections"
HEADER, DEFINED, NEEDED = ".eh_frame_hdr", ".gnu.version_d", ".gnu.version_r"
TABLES = (".dynsym", ".dynstr", ".hash", ".gnu.hash", ".gnu.version", DEFINED, NEEDED, HEADER)


@pytest.fixture(autouse=True)
def all_ranges(monkeypatch):
    monkeypatch.setattr(ownership, "_MOST_RANGES", 1 << 30)
    monkeypatch.setattr(ownership, "_MOST_UNLOADED", 1 << 30)


def unchecked_in(result, data, *names):
    """Those of the sections that have an unchecked byte which is not zero."""
    return {
        section.name
        for section in read_elf("out", data).sections
        for each in result.account.ranges
        if section.name in names
        for start in [max(section.offset, each.offset)]
        if any(data[start : min(section.offset + section.size, each.offset + each.size)])
    }


def word(patch, name, offset):
    return struct.unpack_from("<I", patch.named(name).data, offset)[0]


def end_sysv_chain_with(value):
    """At a chain's last symbol, so that only a look-up that misses reads it."""

    def change(patch):
        chains = 8 + 4 * word(patch, ".hash", 0)
        symbols = range(1, word(patch, ".hash", 4))
        last = next(n for n in symbols if not word(patch, ".hash", chains + 4 * n))
        patch.poke(".hash", chains + 4 * last, value or last)

    return change


def gnu_buckets(patch):
    start = 16 + 8 * word(patch, ".gnu.hash", 8)
    return range(start, start + 4 * word(patch, ".gnu.hash", 0), 4)


def plt_fde(patch):
    """Its offset in .eh_frame."""
    frames, offset = patch.named(".eh_frame"), 0
    while True:
        length, back, function = struct.unpack_from("<IIi", frames.data, offset)
        if back and frames.address + offset + 8 + function == patch.named(".plt").address:
            return offset
        offset += 4 + length


def in_plt_fde(offset, value, size=4):
    return lambda patch: patch.poke(".eh_frame", plt_fde(patch) + offset, value, size)


def drop_first_row(patch):
    """That is the PLT's."""
    at, size = patch.named(HEADER).offset, patch.named(HEADER).size
    patch.data[at + 12 : at + size] = patch.data[at + 20 : at + size] + bytes(8)
    patch.poke(HEADER, 8, plus(-1))


def move_plt_fde_into_main(patch):
    distance = patch.elf.symbols[patch.index("main", ".symtab")].value + 1
    distance -= patch.named(".plt").address
    fde = plt_fde(patch)
    patch.poke(".eh_frame", fde + 8, plus(distance)).poke(".eh_frame", fde + 12, 0)
    rows = list(struct.iter_unpack("<ii", patch.named(HEADER).data[12:]))
    rows[0] = rows[0][0] + distance, rows[0][1]
    for number, (function, record) in enumerate(sorted(rows)):
        patch.poke(HEADER, 12 + 8 * number, function).poke(HEADER, 16 + 8 * number, record)


@cases(
    ("lib", HASHED, "DT_HASH loops", end_sysv_chain_with(None)),
    ("lib", HASHED, "DT_HASH leaves the table", end_sysv_chain_with(1000)),
    ("lib", HASHED, "a chain word for", lambda p: p.poke(".hash", 4, plus(-1))),
    ("big", HASHED, "no buckets", lambda p: p.poke(".gnu.hash", 0, 0)),
    ("big", HASHED, "has 0 words", lambda p: p.poke(".gnu.hash", 8, 0).poke(".gnu.hash", 0, 0)),
    ("lib", HASHED, "starts at symbol 1", lambda p: p.poke(".gnu.hash", gnu_buckets(p)[0], 1)),
    (
        "lib",
        HASHED,
        "does not lead to",
        lambda p: p.poke(".gnu.hash", gnu_buckets(p).stop, plus(2)),
    ),
    ("lib", HASHED, "GNU_HASH does not lead", lambda p: p.poke(".gnu.hash", 12, plus(32))),
    ("lib", DYNAMIC, "not all zeros", lambda p: p.symbol("", value=8)),
    ("lib", DYNAMIC, "start with a null", lambda p: p.poke(".dynstr", 0, 65, 1)),
    ("lib", "relocation.dynamic-is-valid", "thread-local", lambda p: p.symbol("plain", info=0x16)),
    ("copy", COPY, "has size 8, not 4", lambda p: p.symbol("big", size=8)),
    ("copy", COPY, "wrong type", lambda p: p.symbol("big", info=0x10 | STT.SECTION)),
    ("copy", COPY, "wrong binding", lambda p: p.symbol("big", info=0x31)),
    ("copy", COPY, "wrong visibility", lambda p: p.symbol("big", other=STV.PROTECTED)),
    (
        "lib",
        "export.attributes",
        "word has value",
        lambda p: p.symbol(
            "helper", name=p.string("word"), size=p.image.symbols[p.index("word")].size
        ),
    ),
    ("lib", DYNAMIC, "vd_cnt is 2", lambda p: p.poke(DEFINED, 6, 2, 2)),
    ("lib", DYNAMIC, "own name has the version index 9", lambda p: p.poke(DEFINED, 4, 9, 2)),
    ("lib", "version.script", "lib.so has a wrong hash", lambda p: p.poke(DEFINED, 8, plus(1))),
    ("lib", DYNAMIC, "are not loaded", lambda p: p.poke(DEFINED, 24, 1 << 24)),
    ("lib", DYNAMIC, "under the version index 0x80", lambda p: p.poke(NEEDED, 22, plus(0x8000), 2)),
    ("pie", DYNAMIC, "neither DT_VERDEF", lambda p: p.drop(DT.VERNEED, DT.VERNEEDNUM)),
    ("pie", FRAMES, "covers 0 bytes", in_plt_fde(12, 0)),
    ("pie", FRAMES, "and not its", in_plt_fde(12, plus(-16))),
    ("pie", FRAMES, "covers other code", in_plt_fde(12, plus(64))),
    ("pie", FRAMES, "after 9 bytes, not 11", in_plt_fde(31, plus(-2), 1)),
    ("pie", SEARCH, "lacks the code", drop_first_row),
    ("pie", SEARCH, "finds the row for", move_plt_fde_into_main),
    (
        "pie",
        SEARCH,
        "PT_GNU_EH_FRAME has 12",
        lambda p: p.segment(PT.GNU_EH_FRAME, memsz=12, filesz=12),
    ),
    ("lib", SECTIONS, "leaves out some", lambda p: p.section(".dynsym", size=plus(-24))),
    ("lib", SECTIONS, "DT_VERDEFNUM", lambda p: p.section(DEFINED, info=1)),
    ("lib", "table.symbols", "does not exist", lambda p: p.symbol("main", shndx=500)),
)
def test_a_changed_output_is_found(bench, link, rule, words, change):
    assert_found(bench.findings(link, change), rule, words)


@pytest.mark.parametrize(
    ("name", "table", "change"),
    [
        ("lib", ".dynsym", lambda p: p.symbol("main", other=0x40)),
        ("lib", ".dynsym", lambda p: p.symbol("A", value=1, shndx=SHN.ABS)),
        ("lib", NEEDED, lambda p: p.poke(NEEDED, 20, 2, 2)),
        ("lib", DEFINED, lambda p: p.poke(DEFINED, 2, plus(8), 2)),
        ("lib", DEFINED, lambda p: p.poke(DEFINED, p.named(DEFINED).size - 8, p.string("main"))),
    ],
)
def test_what_the_link_does_not_explain_is_unchecked(bench, name, table, change):
    plan, data = bench.link(LINKS[name])
    patch = Patch(data)
    change(patch)
    result = audit_output(plan, bytes(patch.data))
    assert (result.findings, unchecked_in(result, patch.data, table)) == ([], {table})


def test_an_unknown_rule_in_the_plts_fde_is_unchecked(bench):
    plan, data = bench.link(LINKS["pie"])
    patch = Patch(data)
    start = patch.named(".eh_frame").offset + plt_fde(patch)

    def is_unchecked(data):
        ranges = audit_output(plan, bytes(data)).account.ranges
        return any(each.offset <= start + 18 < each.offset + each.size for each in ranges)

    assert not is_unchecked(data)
    assert is_unchecked(in_plt_fde(18, plus(8), 1)(patch).data)


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("name", ["lib", "pie", "copy", "big"])
def test_a_right_output_has_no_unchecked_byte_in_its_tables(bench, name, linker):
    plan, data = bench.link(LINKS[name], linker)
    headless = bytes(Patch(data).header(shoff=0, shnum=0, shstrndx=0).data)
    assert unchecked_in(audit_output(plan, headless), data, *TABLES) == set()


def test_imports_that_no_table_counts_are_accounted_for(shop):
    shop.compile({"a.s": ".globl unused\n.hidden f\n.globl f\nf: ret\n.data\n.long 0\n"})
    plan, data = link(shop, "ld", "-shared a.o --hash-style=gnu")
    assert len(Patch(data).image.symbols) == 1 < Patch(data).named(".dynsym").size // 24
    assert unchecked_in(audit_output(plan, data), data, *TABLES) == set()
    renamed = bytes(Patch(data).rename("unused", "stray").data)
    assert ".dynsym" in unchecked_in(audit_output(plan, renamed), renamed, *TABLES)


def test_only_the_judged_entries_of_symtab_are_checked(bench):
    plan, data = bench.link(LINKS["static"])
    renamed = bytes(Patch(data).rename("counter", "nothing", ".strtab").data)
    before, after = (audit_output(plan, each).account for each in (data, renamed))
    assert after.unchecked == before.unchecked + 24 + len("counter\0")
    assert before.free[Freedom.COMMENT] == Patch(data).named(".comment").size


def test_a_section_header_frees_no_loaded_byte(bench):
    plan, data = bench.link(LINKS["static"])
    moved = bytes(Patch(data).section(".comment", offset=Patch(data).named(".text").offset).data)
    assert Freedom.COMMENT not in audit_output(plan, moved).account.free


def test_with_no_table_the_records_must_end_in_a_terminator(shop):
    shop.compile({"f.s": ".globl f\nf: .cfi_startproc\nret\n.cfi_endproc\n"})
    shop.compile({"end.s": '.section .eh_frame,"a",@unwind\n.long 0\n'})
    plan, data = link(shop, "ld", "-shared f.o end.o --eh-frame-hdr")
    patch = Patch(data).poke(HEADER, 2, 0xFFFF, 2)
    assert audit_output(plan, bytes(patch.data)).findings == []
    patch.poke(".eh_frame", patch.named(".eh_frame").size - 4, 1 << 20)
    assert_found(audit_output(plan, bytes(patch.data)).findings, SEARCH, "no terminator")


@pytest.mark.needs("ld.lld")
def test_packed_relocations_demand_their_version_under_any_option(shop):
    shop.write({"c.map": "GLIBC_2.2.5 { puts; }; GLIBC_ABI_DT_RELR { };"})
    user = "int puts(void); static int x; int *p = &x; int f(void) { return puts(); }"
    shop.compile({"c.c": "int puts(void) { return 0; }", "user.c": user}, "-fPIC -fno-builtin")
    for soname, expected in (("libc.so.6", ["version.import"]), ("libother.so", [])):
        shop.run(f"ld -shared c.o --version-script c.map -soname {soname} -o {soname}")
        arguments = f"-shared user.o {soname} --pack-dyn-relocs=relr"
        assert rules(audit(shop, arguments, linker="ld.lld")) == expected


def test_names_hashed_together_get_their_own_hashes():
    names = ["", "a", "printf", "größe", "_Z" + "x" * 300, ""]
    assert gnu_hashes(names).tolist() == list(map(gnu_hash, names))
