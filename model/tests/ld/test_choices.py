"""What the model is free to do or not, so that no spec can demand it: folding, and some choices."""

import pytest

from linkmodel.formats.elf.abi import PF, PT
from model_linker import link, refusal, symbol

TWINS = """
int x(void) { return 21; }
int y(void) { return 21; }
int call_x(void) { return x(); }
int call_y(void) { return y(); }
int taken(void) { return 21; }
int (*pointer)(void) = taken;
int main(void) { return call_x() + call_y(); }
"""


@pytest.mark.parametrize(("level", "distinct"), [("none", 5), ("safe", 3), ("all", 2)])
def test_equal_functions_are_folded_and_then_their_callers(shop, level, distinct):
    shop.compile({"main.c": TWINS}, "-fno-pic -ffunction-sections")
    link(shop, f"start.o main.o --icf={level} --eh-frame-hdr")
    names = ("x", "y", "call_x", "call_y", "taken")
    assert len({symbol(shop, "a.out", name).value for name in names}) == distinct
    assert shop.run("./a.out", check=False).returncode == 42
    assert shop.run("readelf -wf a.out").stdout.count(" FDE ") == distinct + 1


@pytest.mark.parametrize(
    ("source", "answer", "is_imported"),
    [
        ("call *optional@GOTPCREL(%rip); call optional", "loader", True),
        ("call *optional@GOTPCREL(%rip)", "zero", False),
        ("call *optional@GOTPCREL(%rip); mov $optional, %eax", "loader", False),
    ],
)
def test_a_weak_name_is_left_to_the_loader_only_if_all_its_uses_can_be(
    shop, source, answer, is_imported
):
    shop.compile({"main.s": f".globl main; .weak optional; main: {source}\n", "lib.s": ""})
    link(shop, "-shared lib.o -o lib.so")
    link(shop, "start.o main.o lib.so", undefined_weak=answer)
    assert ("optional" in {s.name for s in shop.image("a.out").symbols}) == is_imported


def test_the_stack_follows_the_dialect(shop):
    def is_executable(inputs, **answers):
        link(shop, f"start.o main.o {inputs}", **answers)
        return bool(shop.image("a.out").segment(PT.GNU_STACK).flags & PF.X)

    shop.compile({"main.s": ".globl main; main: ret\n"})
    shop.write({"silent.s": ""})
    shop.run("as silent.s -o silent.o")
    shop.run("as --execstack silent.s -o asks.o")
    assert is_executable("silent.o")
    assert not is_executable("silent.o", stack_unmarked="protected")
    assert not is_executable("asks.o", stack_request="ignored")
    assert is_executable("asks.o -z execstack", stack_request="refused")
    assert "asks.o asks" in refusal(shop, "start.o main.o asks.o", stack_request="refused")
