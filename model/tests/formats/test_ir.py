"""The symbol tables of LTO objects, held against what `nm` reads through the compiler's plugin."""

import pytest

from linkmodel.formats.elf.abi import STB, STV
from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.formats.ir import GCC_SYMBOL_TABLE, IrKind, read_bitcode, read_gcc_symbols
from linkmodel.link.inputs.objects import global_symbols, read_object

SOURCE = """
inline int shared_copy() { static int count; return ++count; }
extern "C" {
__attribute__((weak)) int soft() { return 1; }
__attribute__((visibility("hidden"))) int inner = 1;
__attribute__((visibility("protected"))) int guarded = 2;
__attribute__((weak)) int maybe();
int missing();
static int own() { return 3; }
int strong() { return shared_copy() + maybe() + missing() + own(); }
}
"""


def kind_of(symbol):
    return ("w" if symbol.bind == STB.WEAK else "U") if not symbol.shndx else "defined"


@pytest.mark.parametrize(
    "compiler",
    [
        pytest.param(f"{name} {option}", marks=pytest.mark.needs(name))
        for name, option in (("g++", "-flto"), ("clang", "-flto"), ("clang-22", "-flto=thin"))
    ],
)
def test_an_lto_object_has_the_symbols_that_nm_sees(shop, compiler):
    shop.write({"a.cc": SOURCE})
    shop.run(f"{compiler} -fno-exceptions -c a.cc")
    file = read_object("a.o", (shop / "a.o").read_bytes())
    symbols = {symbol.name: symbol for symbol in global_symbols(file)}
    listed = [line.split()[-2:] for line in shop.run("nm a.o").stdout.splitlines()]
    assert file.is_ir
    assert {name: kind_of(symbol) for name, symbol in symbols.items()} == {
        name: letter if letter in "Uw" else "defined" for letter, name in listed
    }
    assert (symbols["soft"].bind, symbols["strong"].bind) == (STB.WEAK, STB.GLOBAL)
    assert symbols["inner"].visibility == STV.HIDDEN
    assert symbols["guarded"].visibility == STV.PROTECTED
    group = next(group for group in file.groups if group.signature == "_Z11shared_copyv")
    assert group.sections == (file.section_of(symbols["_Z11shared_copyv"]),)


@pytest.mark.needs("clang")
def test_a_table_is_read_only_if_it_is_whole(shop):
    shop.compile({"a.c": "int a;"}, "-flto -fcommon")
    table = next(s.data for s in shop.elf("a.o").sections if s.name.startswith(GCC_SYMBOL_TABLE))
    with pytest.raises(UnsupportedFormat, match=r"symbol table of a\.o"):
        list(read_gcc_symbols("a.o", table[:-1]))
    assert [symbol.kind for symbol in read_gcc_symbols("a.o", table)] == [IrKind.COMMON]
    shop.run("clang -flto -fcommon -c a.c")
    data = (shop / "a.o").read_bytes()
    with pytest.raises(UnsupportedFormat, match="no known symbol table"):
        read_bitcode("a.o", data[: len(data) // 2])
    wrapper = b"".join(n.to_bytes(4, "little") for n in (0x0B17C0DE, 0, 20, len(data), 0))
    assert read_bitcode("a.o", wrapper + data) == read_bitcode("a.o", data)
    assert [symbol.kind for symbol in read_bitcode("a.o", data).symbols] == [IrKind.COMMON]
