"""Objects with more sections than the 16-bit fields of ELF can count."""

from contextlib import suppress

import pytest

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import SHN, SHT
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import Unsupported
from linkmodel.link.symbols import Kind
from many_sections import COUNT, RESERVED, source
from workshop import Workshop


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("many"))
    shop.compile({"many.s": source()})
    return shop


@pytest.fixture(scope="module")
def many(shop):
    return shop.elf("many.o")


def assert_symbols_are_in_their_sections(file):
    assert file.header.shnum == 0
    assert len(file.sections) > COUNT
    variables = [symbol for symbol in file.symbols if symbol.name.startswith("v")]
    assert {symbol.section_number for symbol in variables}.issuperset(RESERVED)
    for symbol in variables:
        assert file.section_of(symbol).name == f".data.{symbol.name[1:]}"
        assert symbol.shndx != SHN.ABS
        assert not symbol.is_common
    named = {symbol.name: symbol for symbol in file.symbols}
    assert (named["fixed"].shndx, file.section_of(named["fixed"])) == (SHN.ABS, None)
    assert named["tentative"].is_common
    assert file.section_of(named["tentative"]) is None


def test_a_reserved_number_is_an_index_like_any_other(shop):
    plan = shop.plan("start.o many.o")
    file = plan.objects[1]
    assert_symbols_are_in_their_sections(file)
    first = plan.inputs.first_symbol[1]
    for n, symbol in enumerate(file.symbols):
        if symbol.name.startswith("v"):
            definition = plan.targets[file][n].definition
            assert (definition.kind, definition.section) == (Kind.SECTION, file.section_of(symbol))
            number = plan.target_columns.section[first + n]
            assert plan.inputs.all_sections[number] is definition.section


def test_a_partial_link_writes_that_many(shop):
    shop.run("ld.linkspec -r -o part.o many.o")
    part = shop.elf("part.o")
    assert part.header.shstrndx == SHN.XINDEX
    assert_symbols_are_in_their_sections(part)
    shop.run("ld.bfd -o app start.o part.o")
    shop.run("./app")


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        ("no table", "missing or short SHT_SYMTAB_SHNDX"),
        ("large", "section that does not exist"),
        ("count", "damaged section header table"),
        ("names", "damaged section header table"),
    ],
)
def test_damaged_numbering_is_refused(shop, many, damage, complaint):
    data, start = bytearray((shop / "many.o").read_bytes()), many.header.shoff
    table = next(s for s in many.sections if s.type == SHT.SYMTAB_SHNDX)
    word = table.offset + 4 * next(n for n, s in enumerate(many.symbols) if s.shndx == SHN.XINDEX)
    at, value = {
        "no table": (start + 64 * table.number + 4, SHT.PROGBITS),
        "large": (word, len(many.sections)),
        "count": (start + 32, 2**32 - 1),
        "names": (start + 40, len(many.sections)),
    }[damage]
    data[at : at + 4] = value.to_bytes(4, "little")
    with pytest.raises(FormatError, match=complaint):
        read_elf("many.o", bytes(data))


@pytest.mark.needs("ld.mold")
def test_no_linker_is_required_to_refuse_what_mold_writes(shop):
    shop.run("ld.mold -r -o mold.o many.o")
    assert len(shop.elf("mold.o").sections) > COUNT
    with suppress(Unsupported):
        assert not shop.plan("start.o mold.o").errors
