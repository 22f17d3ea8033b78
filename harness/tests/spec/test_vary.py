from itertools import permutations
from pathlib import Path

import pytest

from bench import run_specs
from linkspec.spec.load import SpecError, parse_spec

SPEC = """\
title: A level of A
vary:
  names: [level]
  numbers: {A: 1000..999999, STATUS: (A + 1) % 256}
  orders: {INPUTS: main.o level.o other.o}
sources:
  main.c: "int level(void); int main(void) { return level() + 1; }"
  level.c: "int level(void) { return A; } int levels, A_B;"
  other.c: "int other;"
link: {app: INPUTS}
expect: {app: {resolves: {level: level.o}}}
run: {exit: STATUS}
"""


def load(text=SPEC, seed=""):
    return parse_spec(text.encode(), Path("case.yaml"), seed)


def test_whole_words_are_replaced_everywhere_but_in_the_title():
    spec = load(seed="7")
    ((name, file),) = spec.expect["app"].resolves.items()
    number = int(spec.sources[f"{name}.c"].text.split("return ")[1].split(";")[0])
    assert spec.sources[f"{name}.c"].text == (
        f"int {name}(void) {{ return {number}; }} int levels, A_B;"
    )
    assert (file, spec.run.exit, spec.title) == (f"{name}.o", (number + 1) % 256, "A level of A")
    assert sorted(spec.link["app"]) == [file, "main.o", "other.o"]


def test_the_seed_decides_everything():
    assert load(seed="1") == load(seed="1")
    specs = [load(seed=str(seed)) for seed in range(60)]
    assert len({next(iter(spec.expect["app"].resolves)) for spec in specs}) == 60
    assert {tuple(word[0] for word in s.link["app"]) for s in specs} == set(permutations("mlo"))


def test_linkspec_run_opens_it(shop):
    assert run_specs(shop, SPEC, "--linker", "model").verdicts == ["pass"]


@pytest.mark.parametrize(
    ("formula", "value"), [("-7 / 2 + 10", 7), ("-7 % 4 + 10", 7), ("0x0f & 6 | 1", 7), ("7..7", 7)]
)
def test_arithmetic_is_that_of_c(formula, value):
    assert load(SPEC.replace("(A + 1) % 256", formula)).run.exit == value


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("(A + 1) % 256", "exit()", "4: vary.numbers.STATUS: `exit()` is not made of"),
        ("(A + 1) % 256", "9 ** 9 ** 9", "is not made of"),
        ("(A + 1) % 256", "A % 0", "divides by zero"),
        ("(A + 1) % 256", "A * A * A * A * A * A * A", "does not fit"),
        ("(A + 1) % 256", "B", "unknown earlier number `B`"),
        ("1000..999999", "9..1", "is empty"),
        ("[level]", "[level, levle]", "3: vary.names.1: `levle` is not used"),
        ("[level]", "[level, A]", "`A` is varied twice"),
        ("[level]", "[a.b]", "is not a word"),
        ("names:", "name:", "3: vary.name: unknown key `name`; did you mean `names`?"),
        ("{level: level.o}}}", "{level: [x]}}}", "11: expect.app.resolves.level_"),
    ],
)
def test_a_fault_has_its_line(old, new, complaint):
    with pytest.raises(SpecError) as refused:
        load(SPEC.replace(old, new))
    assert complaint in str(refused.value)
