"""Inputs are read in place, and are kept from one link to the next."""

import pytest

from linkmodel.link.errors import LinkFailed

LARGE = '.text; .globl main; main: ret; .data; .zero 50000; .ascii "mark"; .zero 50000\n'


def data_of(plan):
    return next(s.data for s in plan.objects[1].sections if s.name == ".data")


@pytest.mark.parametrize("name", ["a.o", "x.a"])
def test_a_file_is_read_again_if_any_byte_has_changed(shop, name):
    shop.compile({"a.s": LARGE})
    shop.run("ar rc x.a a.o")
    first = shop.plan(f"start.o {name}")
    assert shop.plan(f"start.o {name}").objects[1] is first.objects[1]
    original = (shop / name).read_bytes()
    for changed in (b"Mark", b"mArk"):
        (shop / name).write_bytes(original.replace(b"mark", changed))
        assert changed in data_of(shop.plan(f"start.o {name}"))
    assert b"mark" in data_of(first)


def test_a_member_cannot_reach_into_the_next(shop):
    shop.compile({"a.s": ".text; .globl main; main: ret\n", "b.s": LARGE})
    file, data = shop.elf("a.o"), (shop / "a.o").read_bytes()
    shop.run("ar rc x.a a.o b.o")
    archive = bytearray((shop / "x.a").read_bytes())
    text = next(section for section in file.sections if section.name == ".text")
    size_field = archive.index(data) + file.header.shoff + 64 * text.number + 32
    archive[size_field : size_field + 8] = len(data).to_bytes(8, "little")
    (shop / "x.a").write_bytes(archive)
    with pytest.raises(LinkFailed, match=r"x\.a\(a\.o\): section 1 runs past the end"):
        shop.plan("start.o x.a")
