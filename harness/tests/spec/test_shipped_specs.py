import json
import re
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
import yaml

from linkspec.known.matching import load_sources
from linkspec.report.signature import fits
from linkspec.rules import RULES
from linkspec.rules_page import rules_page, specs_by_rule
from linkspec.shipped import SPECS
from linkspec.spec.address import split_address
from linkspec.spec.discover import find_specs
from linkspec.spec.load import load_spec
from linkspec.spec.schema import spec_schema

SHIPPED = find_specs([SPECS])
SCHEMA = json.loads((SPECS / "spec.schema.json").read_text())
DOCS = Path(__file__).parents[3] / "docs"
EDITOR = jsonschema.Draft202012Validator(SCHEMA)


def test_the_schema_is_current():
    EDITOR.check_schema(SCHEMA)
    assert spec_schema() == SCHEMA, "run: linkspec schema > specs/spec.schema.json"


def test_the_shipped_specs_meet_the_schema():
    for file in {split_address(shipped.path)[0] for shipped in SHIPPED}:
        problems = EDITOR.iter_errors(yaml.load(file.read_bytes(), yaml.CSafeLoader))
        assert [problem.message for problem in problems] == [], file


def test_each_shipped_case_names_a_rule_states_something_and_repeats_no_other():
    specs = {shipped.id: load_spec(shipped.path) for shipped in SHIPPED}
    assert len(specs) >= 400
    assert [n for n, s in specs.items() if not (s.rule and (s.expect or s.run or s.when))] == []
    unnamed = {"title": "", "rule": None}
    for sense in (lambda s: s.title, lambda s: repr(s.model_copy(update=unnamed))):
        uses = Counter(map(sense, specs.values()))
        assert [name for name, spec in specs.items() if uses[sense(spec)] > 1] == []


def test_each_binding_rule_has_a_spec_and_the_page_of_rules_is_current():
    specs = specs_by_rule()
    assert [
        rule.id for rule in RULES.values() if rule.level != "free" and rule.id not in specs
    ] == []
    page = (DOCS / "reference/rules.md").read_text()
    command = "python -m linkspec.rules_page > docs/reference/rules.md"
    assert rules_page(specs) == page, f"run: {command}"


def test_each_known_fault_names_shipped_cases():
    for fault in (fault for source in load_sources(None) for fault in source.known.faults):
        for case in fault.cases:
            assert any(fits(shipped.id, case.split("*")) for shipped in SHIPPED), case


@pytest.mark.parametrize(
    "text",
    [
        "expcet: {}",
        "run: {exit: many}",
        "run: {exit: 256}",
        "run: {signal: SEGV}",
        "expect: {app: {symbols: {f: {bind: strong}}}}",
        "expect: {app: {dynamic: {sonmae: x}}}",
        "matrix: []",
        "matrix: [{a: {word: x}}]",
        "matrix: [{a: {run: {exit: many}}}]",
        "when: [{dialect: {nonsense: x}, run: {exit: 1}}]",
    ],
)
def test_the_schema_refuses(text):
    sound = {"title": "t", "sources": {"a.c": ""}}
    assert EDITOR.is_valid(sound)
    assert not EDITOR.is_valid(sound | yaml.safe_load(text))


def test_the_manuals_examples_are_valid_specs(tmp_path):
    manual = DOCS / "specs.md"
    examples = re.findall(r"```yaml\n(.*?)```", manual.read_text(), re.DOTALL)
    assert examples
    for number, example in enumerate(examples):
        (tmp_path / f"{number}.yaml").write_text(example)
    assert all(load_spec(case.path).title for case in find_specs([tmp_path]))
