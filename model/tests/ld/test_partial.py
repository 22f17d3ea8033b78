"""What the model's `-r` writes means, to every linker, what its inputs meant."""

import pytest

from linkmodel.formats.elf.abi import SHN, STB, STV
from model_linker import drive, link, section, symbol
from workshop import LINKERS

COMMON = """
inline int &counter() { static int n; return n; }
struct Guard { Guard() { counter()++; } ~Guard() { counter() += 10; } };
extern "C" int printf(const char *, ...);
"""
SOURCES = {
    "a.cc": COMMON + 'static thread_local int t = 2; int a() { Guard g; printf("a "); throw t; }',
    "b.cc": COMMON
    + """int a(); static Guard early; static const char *word = "b says";
        int b() { try { Guard g; a(); } catch (int n) { printf("%s %d ", word, n); } return 0; }""",
    "main.cc": COMMON + 'int b(); int main() { Guard g; b(); printf("%d", counter()); }',
}
PRINTED = "a b says 2 24"


@pytest.mark.needs("g++")
@pytest.mark.parametrize("linker", ["model", *LINKERS])
def test_a_later_link_finishes_the_job(shop, linker):
    shop.compile(SOURCES, "-g3 -O1 -fno-inline -fPIC")
    link(shop, "-r a.o b.o -o both.o")
    link(shop, "-r both.o -o again.o")
    assert shop.run("readelf --all --wide again.o").stderr == ""
    for order in ("main.o again.o", "again.o main.o"):
        if linker == "model":
            drive(shop, f"g++ {order}")
        else:
            shop.run(["sh", "-c", 'ln -sf "$(command -v "$0")" ld', linker])
            shop.run(f"g++ -B. {order}")
        assert shop.run("./a.out").stdout == PRINTED
    assert shop.run(
        "addr2line -s -e a.out " + hex(symbol(shop, "a.out", "_Z1bv").value)
    ).stdout == ("b.cc:6\n")


def test_names_stay_open_to_resolution(shop):
    a = """int pool[2]; extern int maybe __attribute__((weak)), needed;
        __attribute__((visibility("hidden"))) int hid = 1;
        int f(void) { return maybe + needed; } asm(".symver f, g@@V2; .symver f, g@V1");"""
    shop.compile({"a.c": a, "b.c": "_Alignas(64) int pool[8];"}, "-fcommon")
    link(shop, "-r a.o b.o -o r.o")
    names = {s.name: s for s in shop.elf("r.o").symbols}
    assert (names["pool"].shndx, names["pool"].size, names["pool"].value) == (SHN.COMMON, 32, 64)
    assert (names["hid"].bind, names["hid"].visibility) == (STB.GLOBAL, STV.HIDDEN)
    assert (names["maybe"].bind, names["maybe"].shndx) == (STB.WEAK, SHN.UNDEF)
    assert (names["needed"].bind, names["needed"].shndx) == (STB.GLOBAL, SHN.UNDEF)
    assert {"g@@V2", "g@V1"} <= set(names)

    link(shop, "-r -d a.o b.o -o r.o")
    assert symbol(shop, "r.o", "pool").shndx == section(shop, "r.o", ".bss").number


def test_what_gc_sections_may_drop_stays_apart(shop):
    source = "void used(void) {} void unused(void) {} int main(void) { used(); return 0; }"
    shop.compile({"main.c": source}, "-ffunction-sections")
    link(shop, "-r start.o main.o -o r.o")
    shop.run("ld --gc-sections r.o")
    shop.run("./a.out")
    assert "unused" not in {s.name for s in shop.elf("a.out").symbols}
