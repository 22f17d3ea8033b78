import json
import sys
from pathlib import Path

import pytest

from bench import invoke
from grading import HEAD, write_rubric
from linkspec.grade.rubric import load_rubric
from linkspec.spec.discover import find_specs
from linkspec.spec.errors import SpecError
from linkspec.spec.load import load_spec, parse_spec

SPEC = """\
title: A level
matrix:
  - strong: {RESULT: OTHER}
    weak: {MARK: __attribute__((weak)), RESULT: 1, unless: [three]}
  - two: {OTHER: 2}
    three: {OTHER: 3, rule: resolution.strong-beats-weak}
sources:
  main.c: "__attribute__((weak)) int level = 1; int main(void) { return level; }"
  other.c: "MARK int level = OTHER;"
run:
  exit: RESULT
"""
IDS = ["level+strong+two", "level+strong+three", "level+weak+two"]


def parse(text, *variants, seed=""):
    return parse_spec(text.encode(), Path("case.yaml"), seed, variants)


@pytest.fixture
def level(shop):
    shop.write({"level.yaml": SPEC})
    return shop / "level.yaml"


def test_each_combination_is_a_case_with_its_own_words(level):
    cases = find_specs([level.parent, level, f"{level}+two"])
    assert [case.id for case in cases] == IDS
    specs = [load_spec(case.path) for case in cases]
    assert [spec.run.exit for spec in specs] == [2, 3, 1]
    assert [spec.rule for spec in specs] == [None, "resolution.strong-beats-weak", None]
    assert specs[1].title == "A level (strong, three)"
    assert specs[1].sources["other.c"].text == " int level = 3;"


def test_a_path_picks_cases_by_any_of_their_variants(level):
    assert [case.id for case in find_specs([f"{level}+two"])] == [IDS[0], IDS[2]]
    assert [case.id for case in find_specs([f"{level}+two+weak"])] == [IDS[2]]


def test_a_variant_adds_sources_and_replaces_other_keys():
    spec = parse(SPEC.replace("{OTHER: 2}", "{sources: {x.c: ''}, run: {stdout: a}}"), "weak")
    assert list(spec.sources) == ["main.c", "other.c", "x.c"]
    assert (spec.run.exit, spec.run.stdout) == (None, "a")


def test_a_seed_varies_each_case():
    text = SPEC + "vary: {names: [level]}\n"
    assert parse(text, "weak", seed="a").sources != parse(text, "weak", seed="b").sources


@pytest.mark.parametrize(
    ("old", "new", "variants", "complaint"),
    [
        ("", "", "", "2: matrix: this is 3 cases; to choose one, add its variants"),
        ("", "", "waek", "2: matrix: unknown variant `waek`; did you mean `weak`?"),
        ("", "", "weak three", "2: matrix: no case has all of weak, three"),
        ("matrix:", "matrices:", "weak", "1: there is no `matrix`"),
        ("  - two:", "  - []\n  - two:", "weak", "2: matrix: expected a list of axes"),
        ("- two:", "- Two:", "weak", "5: matrix.1.Two: a variant's name is lower-case"),
        ("- two:", "- weak:", "weak", "5: matrix.1.weak: an earlier axis has a variant"),
        ("{OTHER: 2}", "2", "weak", "5: matrix.1.two: expected a map"),
        ("{OTHER: 2}", "{OTHER: [2]}", "weak", "5: matrix.1.two.OTHER: expected text"),
        ("{OTHER: 2}", "{OTHRE: 2}", "weak", "5: matrix.1.two.OTHRE: `OTHRE` is not used"),
        ("{OTHER: 2}", "{MARK: 2}", "weak", "5: matrix.1.two.MARK: an earlier axis gives"),
        ("{OTHER: 2}", "{rnu: 2}", "weak", "5: matrix.1.two.rnu: unknown key `rnu`"),
        ("{OTHER: 2}", "{run: {exit: x}}", "weak", "5: run.exit: `x` is not a number"),
        ("[three]", "[tree]", "weak", "4: matrix.0.weak.unless: unknown variant `tree`"),
        (
            "[three]",
            "[two, three]",
            "two",
            "4: matrix.0.weak: `only` and `unless` leave this variant",
        ),
        ("RESULT: 1", "RESULT: one", "weak", "11: run.exit: `one` is not a number"),
        ("sources:", "  - {a: {}, b: {}}\n" * 9 + "sources:", "weak", "at most 1000 cases"),
        ("RESULT: OTHER", f"RESULT: {'OTHER ' * 3000}", "three", "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_matrix_is_refused_with_its_line(old, new, variants, complaint):
    text = SPEC.replace(old, new, 1).replace("OTHER: 3", f"OTHER: {'3' * 3000}")
    with pytest.raises(SpecError) as raised:
        parse(text, *variants.split())
    assert complaint in str(raised.value)


def test_run_judges_each_case_and_can_repeat_or_excuse_one(level, shop):
    level.write_text(SPEC.replace("RESULT: 1", "RESULT: 9"))
    assert invoke("run", level, "--json", shop / "r.json").exit_code == 2
    results = json.loads((shop / "r.json").read_text())["results"]
    assert [(r["id"], r["verdict"]) for r in results] == [
        *zip(IDS, ["pass", "pass", "error"], strict=True)
    ]
    assert "level.yaml+weak+two --linker" in results[2]["again"]
    known = ["--linker", "false", "--known", shop / "known.yaml"]
    assert invoke("run", f"{level}+three", *known, "--update").exit_code == 0
    assert "./level+strong+three:" in (shop / "known.yaml").read_text()
    assert invoke("run", f"{level}+strong", *known).exit_code == 1


def test_explain_and_repro_take_one_case(level, shop):
    assert "this is 3 cases" in invoke("explain", level).output
    told = invoke("explain", f"{level}+three")
    assert (told.exit_code, "A level (strong, three)" in told.output) == (0, True)
    assert invoke("repro", f"{level}+three", shop / "out").exit_code == 0
    assert (shop / "out/other.c").read_text().strip() == "int level = 3;"


def test_a_rubric_marks_each_case(shop):
    text = HEAD + "stages: {all: {cases: [level.yaml]}, one: {cases: [level.yaml+three]}}\n"
    rubric = write_rubric(shop, text, level=SPEC.replace("RESULT: 1,", "RESULT: OTHER, MARK2: x,"))
    assert [e.id for e in load_rubric(str(rubric)).entries] == ["all/level", "one/level+three"]
    assert "is not used" in invoke("grade", rubric).output
    rubric = write_rubric(shop, text + "dialect: {weak-vs-weak: first}", level=SPEC)
    ids = [entry.id for entry in load_rubric(str(rubric)).entries]
    assert ids == [*(f"all/{name}" for name in IDS), f"one/{IDS[1]}"]
    assert invoke("grade", rubric).exit_code == 0


def test_pytest_has_a_test_for_each_case(shop):
    (shop / "specs").mkdir()
    plugin = 'pytest_plugins = ["linkspec.pytest_plugin"]'
    shop.write({"pytest.ini": "", "conftest.py": plugin, "specs/level.yaml": SPEC})
    done = shop.run([sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", "-k", "two"])
    assert "specs/level.yaml::ld+weak+two PASSED" in done.stdout
    assert "2 passed, 1 deselected" in done.stdout


def test_a_matrix_that_was_saved_as_utf_16_has_its_cases(tmp_path):
    text = "title: t\nmatrix: [{a: {N: 1}, b: {N: 2}}]\nsources: {main.c: int main = N;}"
    (tmp_path / "wide.yaml").write_text(text, encoding="utf-16")
    assert [case.id for case in find_specs([tmp_path])] == ["wide+a", "wide+b"]
