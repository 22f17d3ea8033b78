"""Where the rules leave a thing open the plan says so, and no further than that."""

import pytest

from linkmodel.link.emit.phases import link_output
from linkmodel.link.errors import Unsupported

MAIN = ".globl main; main: call level@PLT\n"
LEVEL = ".globl level; .type level,@function; level: ret\n"


def kinds(plan):
    return [[each.kind for each in found] for found in (plan.errors, plan.permitted_errors)]


@pytest.fixture
def levels(shop):
    shop.compile({"main.s": MAIN, "level.s": LEVEL, "other.s": LEVEL})
    shop.run("ld -shared level.o -o level.so")
    shop.run("ar rcs level.a level.o")
    shop.run("ar rcs other.a other.o")
    return shop


@pytest.mark.parametrize(
    ("line", "optional"),
    [
        ("main.o --as-needed level.so other.o", ["level.so"]),
        ("main.o other.o --as-needed level.so", []),
        ("--as-needed level.so other.o", []),
        ("--wrap=level main.o --as-needed level.so", ["level.so"]),
    ],
)
def test_a_library_that_seemed_to_be_needed_may_be_listed(levels, line, optional):
    plan = levels.plan(f"start.o {line}")
    assert (plan.needed, [library.name for library in plan.optional]) == ((), optional)


def test_no_member_is_taken_for_a_name_that_a_whole_archive_defines(levels):
    line = "start.o level.a --whole-archive other.a main.o"
    plan = levels.plan(line, archive_search="all", member_vs_earlier_member="earlier")
    assert (plan.errors, plan.symbols["level"].origin) == ((), "other.a(other.o)")


def test_a_relocation_that_needs_no_value_may_name_an_undefined_symbol(shop):
    shop.compile({"main.s": ".globl main; main: .reloc ., R_X86_64_NONE, gone; ret\n"})
    assert kinds(shop.plan("start.o main.o")) == [[], ["undefined"]]


@pytest.mark.parametrize(("local", "is_exported"), [("level", False), ("lev*", True)])
def test_a_versioned_name_that_another_version_lists_as_local(shop, local, is_exported):
    shop.compile({"a.s": LEVEL + ".symver level,level@@V2,remove\n"})
    shop.write({"v.map": f"V1 {{ local: {local}; }}; V2 {{ }};"})
    target = shop.plan("-shared --version-script v.map a.o").symbols["level"]
    assert (target.exported, target.is_local) == (is_exported, False)


def test_the_size_of_a_common_variable_that_a_library_has_larger(shop):
    wide = ".data; .globl v; .type v,@object; v: .zero 8; .size v,8\n"
    shop.compile({"main.s": ".globl main; main: mov $v@SIZE,%eax; .comm v,4\n", "wide.s": wide})
    shop.run("ld -shared wide.o -o wide.so")
    assert shop.plan("start.o main.o").symbols["v"].definition.size == 4
    with pytest.raises(Unsupported, match="the size of COMMON v"):
        link_output(shop.plan("start.o main.o wide.so", common_vs_library="common"))
