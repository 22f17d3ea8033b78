import dataclasses

import pytest

from linkmodel.arch.read import read_elf, read_image
from linkmodel.formats.archive import read_archive
from linkmodel.formats.elf.abi import DT, SHN, STB
from linkmodel.formats.elf.eh_frame import split_eh_frame
from linkmodel.formats.elf.hash_tables import look_up
from linkmodel.formats.elf.mergeable import is_mergeable, split_mergeable
from linkmodel.formats.elf.read import demangle
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.script.read import read_script
from linkmodel.formats.script.syntax import Script
from linkmodel.formats.script.version_script import read_version_script

SOURCE = """
int tentative;
const char *names[] = {"one", "three"};
__attribute__((weak)) int first(void) { return tentative; }
int second(void) { return first(); }
"""


def test_an_object_is_read_whole(shop):
    shop.compile({"a.c": SOURCE}, "-O1 -fcommon")
    file = shop.elf("a.o")
    symbols = {symbol.name: symbol for symbol in file.symbols}
    sections = {section.name: section for section in file.sections}
    assert (symbols["tentative"].shndx, symbols["first"].bind) == (SHN.COMMON, STB.WEAK)
    assert [file.symbol_name(r.symbol) for r in sections[".text"].relocations] == [
        "tentative",
        "first",
    ]
    assert split_mergeable(sections[".rodata.str1.1"]) == [(0, b"one\0"), (4, b"three\0")]
    widthless = dataclasses.replace(sections[".rodata.str1.1"], entsize=0)
    assert is_mergeable(widthless)
    assert split_mergeable(widthless) == [(0, b"one\0"), (4, b"three\0")]
    assert [record.cie for record in split_eh_frame(sections[".eh_frame"])] == [None, 0, 0]


def test_every_truncation_is_refused(shop):
    shop.compile({"a.c": SOURCE})
    data = (shop / "a.o").read_bytes()
    for size in range(len(data)):
        with pytest.raises(FormatError, match=r"a\.o"):
            read_elf("a.o", data[:size])


def test_a_relocation_against_no_symbol_is_refused(shop):
    shop.compile({"a.c": SOURCE})
    table = next(s for s in shop.elf("a.o").sections if s.name == ".rela.text")
    data = bytearray((shop / "a.o").read_bytes())
    data[table.offset + 12] = 200
    with pytest.raises(FormatError, match="symbol that does not exist"):
        read_elf("a.o", bytes(data))


@pytest.mark.parametrize("style", ["gnu", "sysv"])
def test_a_library_is_read_without_its_section_headers(shop, style):
    shop.compile({"a.c": SOURCE}, "-fPIC")
    shop.write({"v.map": "V1 { global: second; names; local: *; };"})
    shop.run(f"ld -shared -soname x.so --hash-style={style} --version-script v.map a.o -o a.so")
    data = bytearray((shop / "a.so").read_bytes())
    data[0x28:0x30] = b"\xff" * 8
    image = read_image("a.so", bytes(data))
    assert image.tag_string(DT.SONAME) == "x.so"
    assert [symbol.version for symbol in look_up(image, "second")] == ["V1"]
    assert look_up(image, "first") == []


@pytest.mark.parametrize("flags", ["rcs", "rcsT"])
def test_archives_with_long_names(shop, flags):
    shop.compile({"a.c": "int a;", "a_member_with_a_long_name.c": "int b;"})
    shop.run(f"ar {flags} x.a a.o a_member_with_a_long_name.o")
    archive = read_archive("x.a", (shop / "x.a").read_bytes(), lambda m: (shop / m).read_bytes())
    assert archive.index == (("a", 0), ("b", 1))
    assert [m.data for m in archive.members] == [
        (shop / m.name).read_bytes() for m in archive.members
    ]


def test_a_thin_archive_with_a_member_name_that_fills_its_label(shop):
    shop.compile({"fifteen_chars.c": "int a;"})
    shop.run("ar rcsT x.a fifteen_chars.o")
    archive = read_archive("x.a", (shop / "x.a").read_bytes(), lambda m: (shop / m).read_bytes())
    assert [member.name for member in archive.members] == ["fifteen_chars.o"]


def test_a_truncated_archive_is_refused(shop):
    shop.compile({"a.c": "int a;"})
    shop.run("ar rcs x.a a.o")
    with pytest.raises(FormatError, match="ends inside a member"):
        read_archive("x.a", (shop / "x.a").read_bytes()[:-9], bytes)


def test_scripts():
    def read(text):
        return read_script("s", text, Script(), lambda name: (name, b""))

    text = b"/* (x) */ OUTPUT_FORMAT(elf64-x86-64) GROUP ( /a.so, -lb AS_NEEDED(c) )"
    (listed,) = read(text)
    assert listed == (True, (("/a.so", False, False), ("-lb", False, False), ("c", True, False)))
    with pytest.raises(UnsupportedFormat, match="LATER_COMMAND"):
        read(b"PHDRS { } LATER_COMMAND(a.o)")
    with pytest.raises(FormatError, match="not an object") as caught:
        read(b"plain words")
    assert not isinstance(caught.value, UnsupportedFormat)


def test_version_scripts():
    text = b'A { a*; local: extern "C++" { n::*; "f(int)" }; }; # note\nB { global: b; } A;'
    first, second = read_version_script("v", text)
    assert [p.matches("_ZN1n1gEv") for p in first.patterns] == [False, True, False]
    assert [p.matches("_Z1fi") and p.is_local for p in first.patterns] == [False, False, True]
    assert (second.name, second.parents) == ("B", ("A",))
    with pytest.raises(FormatError, match="ends too early"):
        read_version_script("v", b"A { a;")


def test_demangling():
    assert [demangle(n) for n in ("_ZN1N1C1fEi", "plain", "_Z")] == ["N::C::f(int)", "plain", "_Z"]


def test_many_local_symbols_read_the_same_one_at_a_time(shop):
    labels = "".join(
        f'.type "é{n}", @object; .hidden "é{n}"; .size "é{n}", {n}; "é{n}": nop\n'
        for n in range(99)
    )
    shop.compile({"a.s": f"{labels}.globl last; last: ret\n"})
    file, data = shop.elf("a.o"), (shop / "a.o").read_bytes()
    one_by_one = [file.symbols[n] for n in range(len(file.symbols))]
    assert one_by_one == list(read_elf("a.o", data).symbols)
    assert [(s.name, s.value, s.size) for s in one_by_one[-2:]] == [
        ("é98", 98, 98),
        ("last", 99, 0),
    ]
