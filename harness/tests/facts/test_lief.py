"""Each way in which LIEF would mislead a reader of facts, and what is done about it."""

import gc
import os
import pickle
import shutil
import sys
import warnings
from pathlib import Path

import pytest
import yaml

import linkmodel
import macho_bench
import pe_bench
from crossing import compile_for, on, tool
from linkmodel.arch import ARCHES
from linkmodel.formats.elf.abi import DT
from linkmodel.formats.elf.read import load_lief
from linkspec.backends.backend import backend_of
from linkspec.facts.elf import ElfReader
from linkspec.facts.macho import MachOReader
from linkspec.facts.pe import PeReader
from linkspec.facts.reader import Unseen
from linkspec.spec.file_facts import FileFacts
from linkspec.spec.macho import MachOFacts
from linkspec.spec.pe import PeFacts

LIBRARY = {
    "lib.c": """
        extern int table[], work(void);
        static int own[9];
        int *element = table + 5, *mine = own + 3;
        int get(void) { return work(); }
    """
}
RECORDS = {"elf": FileFacts, "macho": MachOFacts, "pe": PeFacts}


def check(path, text, form="elf"):
    facts = RECORDS[form].model_validate(yaml.load(text, yaml.BaseLoader))
    return backend_of(form).check_file(path.name, facts, path.parent)


def outcome(path, text, form="elf"):
    seen = check(path, text, form)
    return "false" if seen.findings else "unchecked" if seen.unchecked_facts else "true"


def library(shop, cpu="x86_64", linker="ld", options=""):
    compile_for(shop, cpu, LIBRARY, "-fPIC")
    shop.run(f"{tool(cpu, linker)} -m {ARCHES[cpu].emulation} -shared {options} lib.o -o lib.so")
    return shop / "lib.so"


def patch(path, offset, value, size):
    data = bytearray(path.read_bytes())
    data[offset : offset + size] = value.to_bytes(size, "little")
    path.write_bytes(data)


def header_of(shop, name, section):
    """The offset of a section's header."""
    file = shop.elf(name)
    (number,) = (each.number for each in file.sections if each.name == section)
    return file.header.shoff + number * file.header.shentsize


def assert_outlive_their_reader(make_reader, *queries):
    kept = [[*getattr(make_reader(), key)(name, {})] for key, name in queries]
    gc.collect()
    reader = make_reader()  # It reuses the memory that the earlier ones freed.
    again = [[*getattr(reader, key)(name, {})] for key, name in queries]
    assert all(kept)
    assert pickle.loads(pickle.dumps(kept)) == again  # Nothing of LIEF's can be pickled.


def test_elf_entries_outlive_their_reader(shop):
    library(shop)
    queries = ("sections", ".data"), ("symbols", "get"), ("relocations", ""), ("exports", "get")
    assert_outlive_their_reader(lambda: ElfReader("lib.so", shop.folder), *queries)


@pytest.mark.needs("clang", macho_bench.LLD)
def test_macho_entries_outlive_their_reader():
    folder = macho_bench.sample().build.folder
    queries = ("sections", "__data"), ("symbols", "_main"), ("relocations", "")
    assert_outlive_their_reader(lambda: MachOReader("app", folder), *queries)


@pe_bench.NEEDS_LLD
def test_pe_entries_outlive_their_reader():
    folder = pe_bench.sample(pe_bench.LLD).build.folder
    queries = ("sections", ".data"), ("exports", "greet"), ("relocations", "")
    assert_outlive_their_reader(lambda: PeReader("lib.dll", folder), *queries)


def test_an_output_that_holds_a_path_is_not_followed(shop):
    path = os.fsencode(library(shop))
    (shop / "app").write_bytes(path)
    assert outcome(shop / "app", "exports: {get: true}") == "false"
    with pytest.raises(Unseen, match="LIEF cannot read app"):
        ElfReader("app", shop.folder).parse("ELF", path)


@on("i386")
@pytest.mark.parametrize("name", ["lib.o", "lib.so"])
def test_an_implicit_addend_is_read_from_its_place(shop, name):
    library(shop, "i386")
    text = "relocations: [{symbol: table, type: R_386_32, addend: %d}]"
    assert [outcome(shop / name, text % addend) for addend in (20, 0)] == ["true", "false"]


@pytest.mark.parametrize(
    "cpu", [pytest.param(cpu, marks=on(cpu, "ld.lld")) for cpu in ("x86_64", "riscv64")]
)
def test_a_packed_relocation_has_its_type_and_addend(shop, cpu):
    path = library(shop, cpu, "ld.lld", "--pack-dyn-relocs=relr")
    (own,) = (symbol.value for symbol in shop.elf("lib.so").symbols if symbol.name == "own")
    text = "relocations: [{type: relative, addend: %d}]"
    assert [outcome(path, text % addend) for addend in (own + 12, 0)] == ["true", "false"]


@on("riscv64")
def test_a_jump_slot_that_two_tables_cover_is_listed_once(shop):
    binary = load_lief().ELF.parse(library(shop, "riscv64"))
    both = (*binary.dynamic_relocations, *binary.pltgot_relocations)
    assert sum(entry.type.name == "RISCV_JUMP_SLOT" for entry in both) == 2
    entries = ElfReader("lib.so", shop.folder).relocations("", {})
    assert [e.traits["type"] for e in entries].count("R_RISCV_JUMP_SLOT") == 1


def test_extended_section_numbering_is_unchecked(shop):
    shop.write({"many.s": "".join(f".section .s{n}\n" for n in range(66000)) + "last:\n"})
    shop.run("as many.s -o many.o")
    for text in ("sections: {.s1: absent}", "symbols: {last: present}"):
        assert outcome(shop / "many.o", text) == "unchecked"


def test_the_loaders_view_owes_nothing_to_section_headers(shop):
    path, text = library(shop), "{exports: {get: true}, relocations: [{symbol: work}], needed: []}"
    for section in (".dynsym", ".dynstr", ".dynamic"):
        patch(path, header_of(shop, "lib.so", section) + 24, 0, 8)  # sh_offset
    patch(path, header_of(shop, "lib.so", ".dynsym") + 32, 24, 8)  # sh_size
    assert outcome(path, text) == "true"
    patch(path, 0x28, 1 << 40, 8)  # e_shoff
    assert (outcome(path, text), outcome(path, "sections: {.text: present}")) == ("true", "false")


def test_a_library_with_no_dynamic_symbols_is_checked(shop):
    shop.run("gcc -shared -nostdlib -x c /dev/null -o lib.so")
    assert outcome(shop / "lib.so", "exports: {get: false}") == "true"


@pytest.mark.needs("clang-22")
def test_a_table_that_the_readers_count_differently_is_unchecked(shop):
    """LIEF reads no CREL entries."""
    shop.write({"a.c": "extern int table; int *pointer = &table;"})
    shop.run("clang-22 -c -Wa,--crel,--allow-experimental-crel a.c")
    (why,) = check(shop / "a.o", "relocations: [{symbol: table, absent: true}]").unchecked_facts
    assert "LIEF reads 0 relocations in a.o, not 1" in why


def test_versions_that_lief_does_not_find_are_unchecked(shop):
    shop.write({"lib.map": "V1 { global: get; };"})
    path, text = library(shop, options="--version-script lib.map"), "exports: {get: '@@V1'}"
    assert outcome(path, text) == "true"
    patch(path, path.read_bytes().index(DT.VERDEFNUM.to_bytes(8, "little")), DT.DEBUG, 8)
    assert outcome(path, text) == "unchecked"


def test_lief_is_silent_about_constants_that_it_does_not_know(shop, capfd):
    library(shop)
    (table,) = (s for s in shop.elf("lib.o").sections if s.name == ".rela.text")
    patch(shop / "lib.o", table.offset + 8, 200, 4)
    patch(shop / "lib.o", header_of(shop, "lib.o", ".comment") + 4, 0x12345, 4)
    with warnings.catch_warnings(action="error"):
        seen = check(
            shop / "lib.o", "sections: {.comment: {type: note}}\nrelocations: [{symbol: x}]"
        )
    section, relocation = (finding.message for finding in seen.findings)
    assert ("type 0x12345" in section, "relocation type 200" in relocation) == (True, True)
    assert capfd.readouterr() == ("", "")


def test_lief_logs_nothing(shop, capfd):
    """It would complain of the header table that is hidden from it."""
    path = library(shop)
    assert outcome(path, "{exports: {get: true}, sections: {.text: present}}") == "true"
    assert capfd.readouterr() == ("", "")


def test_lief_sees_nothing_that_failed_validation(shop, monkeypatch):
    path, given = library(shop), []
    sound, parse = path.read_bytes(), load_lief().ELF.parse
    monkeypatch.setattr(load_lief().ELF, "parse", lambda *all: given.append(all) or parse(*all))
    text = "{exports: {get: true}, sections: {.text: present}, relocations: [{symbol: work}]}"
    for size in range(0, 0x2000, 0x100):
        path.write_bytes(sound[:size])
        assert len(check(path, text).findings) == 3
    assert given == []
    path.write_bytes(sound)
    assert (outcome(path, text), len(given)) == ("true", 2)


def test_damage_to_another_table_leaves_a_fact_unchecked(shop):
    path = library(shop)
    (table,) = (s for s in shop.elf("lib.so").sections if s.name == ".dynsym")
    patch(path, table.offset + table.entsize, 0xFFFFFF, 4)  # st_name
    assert [outcome(path, t) for t in ("needed: []", "exports: {get: true}")] == [
        "unchecked",
        "false",
    ]


@pytest.mark.needs("clang", macho_bench.LLD)
def test_a_name_that_lief_cannot_decode_is_unchecked(tmp_path):
    data = (macho_bench.sample().build.folder / "app").read_bytes()
    (tmp_path / "app").write_bytes(data.replace(b"libSystem", b"lib\xffystem"))
    assert outcome(tmp_path / "app", "needed: [libgreet.dylib]", "macho") == "unchecked"


@pytest.mark.needs("clang", "ld64.lld-19")
@pytest.mark.parametrize("addend", [4, 200, 100000, -8])
def test_a_chained_bind_has_its_addend_wherever_that_is_kept(shop, addend):
    shop.write({"a.c": f"extern char big[]; char *pointer = big + {addend};"})
    shop.run("clang --target=arm64-apple-macos11 -c a.c")
    options = "-arch arm64 -platform_version macos 11 11 -undefined dynamic_lookup -fixup_chains"
    shop.run(f"ld64.lld-19 {options} -dylib a.o -o a.dylib")
    text = "relocations: [{symbol: _big, addend: %d}]"
    assert [outcome(shop / "a.dylib", text % n, "macho") for n in (addend, 0)] == ["true", "false"]


OWN_READER = """
from pathlib import Path
from linkmodel.arch.read import read_elf, read_image
from linkmodel.formats.elf.abi import SHT
data = Path("lib.so").read_bytes()
print(any(s.type == SHT.GNU_HASH for s in read_elf("", data).sections))
print(any(s.is_hidden_version for s in read_image("", data).symbols))
"""
FACTS = """
from pathlib import Path
from linkspec.backends.elf.backend import BACKEND
from linkspec.spec.file_facts import FileFacts
facts = FileFacts(sections={".gnu.hash": {"type": "gnu_hash"}}, exports={"get": "@V1"})
print(*(finding.fact for finding in BACKEND.check_file("lib.so", facts, Path()).findings))
"""


@pytest.mark.parametrize(
    ("right", "wrong", "fact"),
    [
        ("", "", ""),
        ("GNU_HASH = 0x6FFFFFF6", "GNU_HASH = 0x6FFFFFF5", "lib.so.sections..gnu.hash"),
        ("VERSYM_HIDDEN = 0x8000", "VERSYM_HIDDEN = 0x4000", "lib.so.exports.get"),
    ],
)
def test_a_mistake_that_our_reader_and_writer_share_is_seen(shop, monkeypatch, right, wrong, fact):
    planted = shutil.copytree(Path(linkmodel.__file__).parent, shop / "planted/linkmodel")
    table = planted / "formats/elf/abi.py"
    table.write_text(table.read_text().replace(right, wrong))
    monkeypatch.setenv("PYTHONPATH", str(planted.parent))
    shop.compile({"lib.c": 'int old(void) { return 1; } __asm__(".symver old, get@V1");'}, "-fPIC")
    shop.write({"lib.map": "V1 { };"})
    link = "-shared --hash-style=gnu --version-script lib.map lib.o -o lib.so"
    shop.run([sys.executable, "-c", "from linkmodel.ld import main; main()", *link.split()])
    assert shop.run([sys.executable, "-c", OWN_READER]).stdout.split() == ["True", "True"]
    assert shop.run([sys.executable, "-c", FACTS]).stdout.strip() == fact
