"""Each check of the tables fails on a real output with one change."""

import pytest

import patching
from audited import link
from linkmodel.formats.elf.abi import DT, PT, SHF, SHN, STB, STT, STV
from linkspec.backends.elf.audit.output import audit_output
from patching import LINKS, Patch, assert_found, cases, plus
from reasons import notes_of
from workshop import LINKERS

bench = patching.bench

EXPORT, HASHED, LOCAL = "export.attributes", "export.hashed", "visibility.hidden-not-exported"
SCRIPT, IMPORT, WEAK = "version.script", "version.import", "import.weak-stays-weak"
DYNAMIC, SEARCH, UNLOADED = "structure.dynamic", "unwind.search-table", "table.unloaded"
SECTIONS, SYMBOLS = "table.sections", "table.symbols"
HEADER = ".eh_frame_hdr"


def info(bind, kind):
    return bind << 4 | kind


def swap_search_entries(patch):
    first, second = (
        int.from_bytes(patch.named(HEADER).data[n : n + 8], "little") for n in (12, 20)
    )
    patch.poke(HEADER, 12, second, 8).poke(HEADER, 20, first, 8)


def swap_needed(patch):
    first, second = patch.string("libdep.so"), patch.string("libother.so")
    patch.tag(DT.NEEDED, second).tag(DT.NEEDED, first, nth=1)


def export_resolver_as_function(patch):
    resolver = patch.elf.symbols[patch.index("choose", ".symtab")].value
    patch.symbol("work", value=resolver, info=info(STB.GLOBAL, STT.FUNC))


def clear_sysv_buckets(patch):
    for bucket in range(int.from_bytes(patch.named(".hash").data[:4], "little")):
        patch.poke(".hash", 8 + 4 * bucket, 0)


@cases(
    ("lib", "export.defined", "word is not", lambda p: p.symbol("word", shndx=0, value=0)),
    ("lib", "export.defined", "main is not", lambda p: p.symbol("main", other=STV.HIDDEN)),
    ("lib", EXPORT, "main has value", lambda p: p.symbol("main", value=plus(1))),
    ("lib", EXPORT, "slot has value", lambda p: p.symbol("slot", value=plus(8))),
    ("lib", EXPORT, "fixed has value", lambda p: p.symbol("fixed", value=plus(1))),
    ("lib", EXPORT, "size 8, not 16", lambda p: p.symbol("zeroed", size=8)),
    ("lib", EXPORT, "type OBJECT", lambda p: p.symbol("main", info=info(1, STT.OBJECT))),
    ("lib", EXPORT, "binding GLOBAL", lambda p: p.symbol("fallback", info=info(1, STT.FUNC))),
    ("lib", EXPORT, "PROTECTED", lambda p: p.symbol("main", other=STV.PROTECTED)),
    ("lib", EXPORT, "fixed moves", lambda p: p.symbol("fixed", shndx=1)),
    ("lib", EXPORT, "main does not move", lambda p: p.symbol("main", shndx=SHN.ABS)),
    ("ifunc", "relocation.ifunc", "plain function", export_resolver_as_function),
    ("lib", LOCAL, "secret is hidden", lambda p: p.rename("fallback", "secret")),
    (
        "lib",
        LOCAL,
        "hidden, yet exported",
        lambda p: p.symbol("fallback", other=STV.INTERNAL).rename("fallback", "secret"),
    ),
    ("lib", EXPORT, "binding 5", lambda p: p.symbol("main", info=info(5, STT.FUNC))),
    ("lib", EXPORT, "binding GNU_UNIQUE", lambda p: p.symbol("counter", info=info(10, STT.OBJECT))),
    ("lib", EXPORT, "plain is exported", lambda p: p.symbol("plain", shndx=1, value=0x1000)),
    ("lib", EXPORT, "optional is exported", lambda p: p.symbol("optional", shndx=SHN.ABS)),
    ("pie", "relocation.one-address", "not its PLT", lambda p: p.symbol("optional", value=8)),
    ("lib", "relocation.dynamic-is-valid", "is HIDDEN", lambda p: p.symbol("plain", other=2)),
    ("lib", WEAK, "the binding 5", lambda p: p.symbol("plain", info=info(5, STT.FUNC))),
    ("lib", SCRIPT, "version index 0", lambda p: p.version("main", 0)),
    ("lib", SCRIPT, "the hidden bit", lambda p: p.version("main", 0x8001)),
    (
        "lib",
        SCRIPT,
        "nothing defines it",
        lambda p: p.symbol("zeroed", name=p.string("counter")),
    ),
    ("lib", "library.needed", "not the name", lambda p: p.tag(DT.RUNPATH, becomes=DT.NEEDED)),
    ("lib", HASHED, "no hash table", lambda p: p.drop(DT.HASH, DT.GNU_HASH)),
    ("lib", SECTIONS, "past the end", lambda p: p.section(".debug_info", size=1 << 20)),
    ("lib", SECTIONS, "truncated", lambda p: p.header(shoff=plus(64))),
    ("lib", SYMBOLS, "string table", lambda p: p.symbol("main", ".symtab", name=1 << 20)),
    ("lib", SYMBOLS, "main is undefined", lambda p: p.symbol("main", ".symtab", shndx=0)),
    ("lib", SYMBOLS, "is absolute", lambda p: p.symbol("main", ".symtab", shndx=SHN.ABS)),
    ("lib", UNLOADED, "extra.o:.remark", lambda p: p.poke(".remark", 0, 0, 1)),
    ("lib", LOCAL, "own is local", lambda p: p.rename("fallback", "own")),
    ("lib", SCRIPT, "unlisted is exported", lambda p: p.rename("fallback", "unlisted")),
    ("lib", SCRIPT, "counter@@B is exported", lambda p: p.version("counter", plus(1))),
    ("lib", SCRIPT, "counter@A is exported", lambda p: p.version("counter", plus(0x8000))),
    ("lib", SCRIPT, "version B is not defined", lambda p: p.rename("B", "C")),
    ("lib", SCRIPT, "wrong hash", lambda p: p.poke(".gnu.version_d", 28 + 8, plus(1))),
    ("lib", IMPORT, "should be in_v1@V1", lambda p: p.version("in_v1", 1)),
    ("lib", IMPORT, "does not define it", lambda p: p.rename("V1", "V2")),
    ("lib", IMPORT, "does not list", lambda p: p.tag(DT.NEEDED, plus(1))),
    (
        "lib",
        IMPORT,
        "not of libdep",
        lambda p: p.poke(".gnu.version_r", 4, p.string("libother.so")),
    ),
    ("lib", DYNAMIC, "no record has", lambda p: p.version("main", 40)),
    ("lib", DYNAMIC, "DT_VERDEFNUM is 9", lambda p: p.tag(DT.VERDEFNUM, 9)),
    ("lib", DYNAMIC, "vn_cnt is 3", lambda p: p.poke(".gnu.version_r", 2, 3, 2)),
    ("lib", DYNAMIC, "revision", lambda p: p.poke(".gnu.version_r", 0, 2, 2)),
    ("lib", DYNAMIC, "share the index", lambda p: p.poke(".gnu.version_r", 16 + 6, 2, 2)),
    ("lib", WEAK, "optional is imported strongly", lambda p: p.symbol("optional", info=0x12)),
    ("lib", WEAK, "plain is imported weakly", lambda p: p.symbol("plain", info=0x22)),
    ("lib", WEAK, "never looked up", lambda p: p.symbol("plain", info=0x02)),
    (
        "lib",
        "library.needed",
        "lacks libother",
        lambda p: p.tag(DT.NEEDED, becomes=DT.DEBUG, nth=1),
    ),
    ("lib", "library.needed", "out of order", swap_needed),
    ("lib", "library.as-needed", "libidle", lambda p: p.rename("libother.so", "libidle.so")),
    ("lib", HASHED, "DT_HASH does not", clear_sysv_buckets),
    ("lib", HASHED, "DT_GNU_HASH does not", lambda p: p.poke(".gnu.hash", 16, 0, 8)),
    (
        "lib",
        HASHED,
        "power of two",
        lambda p: p.drop(DT.VERDEFNUM).poke(".gnu.hash", 8, 3).poke(".gnu.hash", 0, 0),
    ),
    ("pie", SEARCH, "no PT_GNU_EH_FRAME", lambda p: p.segment(PT.GNU_EH_FRAME, type=PT.NULL)),
    ("pie", SEARCH, "version 2", lambda p: p.poke(HEADER, 0, 2, 1)),
    ("pie", SEARCH, "is not reached", lambda p: p.poke(HEADER, 4, plus(0x60))),
    ("pie", SEARCH, "lacks the function", lambda p: p.poke(HEADER, 8, plus(-1))),
    ("pie", SEARCH, "is damaged", lambda p: p.poke(HEADER, 8, 1 << 20)),
    ("pie", SEARCH, "not that function's", lambda p: p.poke(HEADER, 24, plus(4))),
    ("pie", SEARCH, "before", swap_search_entries),
    ("lib", SECTIONS, "outside the loaded", lambda p: p.section(".data", addr=plus(1 << 20))),
    ("lib", SECTIONS, "from the offset", lambda p: p.section(".data", offset=plus(-8))),
    ("lib", SECTIONS, "own alignment", lambda p: p.section(".eh_frame", addralign=1 << 16)),
    ("lib", SECTIONS, "SHF_EXECINSTR", lambda p: p.section(".data", flags=plus(SHF.EXECINSTR))),
    ("lib", SECTIONS, "overlap", lambda p: p.section(".dynstr", size=plus(16))),
    ("lib", SECTIONS, "sh_link of .hash", lambda p: p.section(".hash", link=0)),
    ("lib", SECTIONS, "DT_HASH", lambda p: p.section(".hash", addr=plus(8), offset=plus(8))),
    ("lib", SYMBOLS, "sh_info of .dynsym", lambda p: p.section(".dynsym", info=3)),
    ("static", SYMBOLS, "main has value", lambda p: p.symbol("main", ".symtab", value=plus(1))),
    ("static", SYMBOLS, "own has value", lambda p: p.symbol("own", ".symtab", value=plus(1))),
    ("static", SYMBOLS, "outside its section", lambda p: p.symbol("counter", ".symtab", shndx=1)),
    (
        "static",
        SYMBOLS,
        "it is hidden",
        lambda p: p.symbol("secret", ".symtab", info=0x11, other=0),
    ),
    ("static", UNLOADED, "lacks", lambda p: p.poke(".debug_line", 4, plus(1), 1)),
    ("static", UNLOADED, "should  0x40", lambda p: p.poke(".debug_aranges", 16, plus(1))),
    ("static", UNLOADED, "is not where", lambda p: p.poke(".debug_aranges", 6, plus(1))),
    ("static", UNLOADED, ".debug_str", lambda p: p.poke(".debug_str", 1, plus(1), 1)),
)
def test_a_changed_output_is_found(bench, link, rule, words, change):
    assert_found(bench.findings(link, change), rule, words)


def test_a_versioned_import_of_the_wrong_strength_harms_nothing(bench):
    assert bench.findings("lib", lambda p: p.symbol("in_v1", info=0x22)) == []


def test_packed_relocations_demand_their_version_of_glibc(shop):
    shop.write({"c.map": "GLIBC_2.2.5 { puts; }; GLIBC_ABI_DT_RELR { };"})
    user = "int puts(void); static int x; int *p = &x; int f(void) { return puts(); }"
    shop.compile({"c.c": "int puts(void) { return 0; }", "user.c": user}, "-fPIC -fno-builtin")
    shop.run("ld -shared c.o --version-script c.map -soname libc.so.6 -o libc.so.6")
    arguments = "-shared user.o libc.so.6 -z pack-relative-relocs"
    shop.run(f"ld {arguments} -o out")
    plan, patch = shop.plan(arguments), Patch((shop / "out").read_bytes())
    if not patch.image.relr:
        pytest.skip("this GNU ld does not pack relocations")
    assert audit_output(plan, bytes(patch.data)).findings == []
    patch.rename("GLIBC_ABI_DT_RELR", "GLIBC_2.2.5")
    assert_found(audit_output(plan, bytes(patch.data)).findings, IMPORT, "is not demanded")


def test_one_cause_gives_one_finding(bench):
    (finding,) = bench.findings("lib", clear_sysv_buckets)
    assert "more like it" in finding.details[-1]


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("option", ["", "--compress-debug-sections=zlib"])
def test_every_relocation_of_debug_data_is_checked(bench, option, linker):
    audit = audit_output(*bench.link(f"{LINKS['static']} {option}", linker))
    (note,) = (note for note in notes_of(audit) if note.startswith("debug sections"))
    assert audit.findings == []
    assert int(note.partition(": ")[2].split()[0]) > 100


@pytest.mark.parametrize(("table", "rule"), [(".dynsym", EXPORT), (".symtab", SYMBOLS)])
@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("assignment", ["made=0x10", "made=main", "made=fallback", "fallback=main"])
def test_a_defsym_is_global_even_if_it_copies_or_replaces_a_weak_symbol(
    bench, assignment, linker, table, rule
):
    name = assignment.partition("=")[0]
    plan, data = bench.link(f"-shared main.o helper.o --defsym {assignment}", linker)
    assert audit_output(plan, data).findings == []
    weakened = Patch(data).symbol(name, table, info=lambda old: info(STB.WEAK, old & 15))
    findings = audit_output(plan, bytes(weakened.data)).findings
    assert_found(findings, rule, f"{name} has binding WEAK, not GLOBAL")


def test_a_symbol_that_a_script_assigns_is_global(bench):
    bench.shop.write({"made.ld": "made = fallback;"})
    plan, data = bench.link("-shared main.o helper.o made.ld")
    assert audit_output(plan, data).findings == []
    weakened = Patch(data).symbol("made", info=info(STB.WEAK, STT.FUNC))
    findings = audit_output(plan, bytes(weakened.data)).findings
    assert_found(findings, EXPORT, "made has binding WEAK, not GLOBAL")


@pytest.mark.parametrize("linker", LINKERS)
def test_a_defsym_may_stay_unique_only_if_it_replaces_a_unique_definition(bench, linker):
    bench.shop.compile({"once.s": ".data\n.globl once\n.type once, @gnu_unique_object\nonce:\n"})
    assignments = "--defsym once=counter --defsym made=counter"
    plan, data = bench.link(f"-shared main.o helper.o once.o {assignments}", linker)
    assert audit_output(plan, data).findings == []
    patch = Patch(data).symbol("made", info=info(STB.GNU_UNIQUE, STT.OBJECT))
    findings = audit_output(plan, bytes(patch.data)).findings
    assert_found(findings, EXPORT, "made has binding GNU_UNIQUE, not GLOBAL")


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("change", ["value", "info", "shndx", "name"])
def test_a_wrong_local_entry_among_names_that_start_alike(shop, change):
    first, second = (f"a_name_that_is_longer_than_three_words_{n}" for n in (1, 2))
    shop.compile({"main.s": f".globl main; main: nop; {first}: nop; {second}: ret; .data; .byte 1"})
    plan, data = link(shop, "ld", "start.o main.o")
    assert not audit_output(plan, data).findings
    patch = Patch(data)
    other = int(patch.elf.tables.symbols["name"][patch.index(second, ".symtab")])
    new = {"name": other, "info": info(STB.LOCAL, STT.TLS), "shndx": patch.named(".data").number}
    patch.symbol(first, ".symtab", **{change: new.get(change, plus(1))})
    findings = audit_output(plan, bytes(patch.data)).findings
    assert [finding.rule for finding in findings] == [SYMBOLS]
