import json
import re
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
import yaml

from linkspec.shipped import SPECS
from linkspec.spec.discover import find_specs
from linkspec.spec.load import load_spec, parse_spec
from linkspec.spec.schema import spec_schema

SHIPPED = find_specs([SPECS])
SCHEMA = json.loads((SPECS / "spec.schema.json").read_text())
EDITOR = jsonschema.Draft202012Validator(SCHEMA)


def test_the_schema_is_current():
    EDITOR.check_schema(SCHEMA)
    assert spec_schema() == SCHEMA, "run: python -m linkspec.spec.schema > specs/spec.schema.json"


@pytest.mark.parametrize("shipped", SHIPPED, ids=lambda shipped: shipped.id)
def test_a_shipped_spec_names_a_rule_and_states_something(shipped):
    spec = load_spec(shipped.path)
    assert spec.rule
    assert spec.expect or spec.run or spec.when
    EDITOR.validate(yaml.safe_load(shipped.path.read_bytes()))


def test_no_two_shipped_specs_share_a_title():
    titles = Counter(load_spec(shipped.path).title for shipped in SHIPPED)
    assert [title for title, uses in titles.items() if uses > 1] == []


@pytest.mark.parametrize(
    "text",
    [
        "expcet: {}",
        "run: {exit: many}",
        "run: {exit: 256}",
        "run: {signal: SEGV}",
        "expect: {app: {symbols: {f: {bind: strong}}}}",
        "expect: {app: {dynamic: {sonmae: x}}}",
        "when: [{dialect: {nonsense: x}, run: {exit: 1}}]",
    ],
)
def test_the_schema_refuses(text):
    sound = {"title": "t", "sources": {"a.c": ""}}
    assert EDITOR.is_valid(sound)
    assert not EDITOR.is_valid(sound | yaml.safe_load(text))


def test_the_manuals_examples_are_valid_specs():
    manual = Path(__file__).parents[2] / "docs/specs.md"
    examples = re.findall(r"```yaml\n(.*?)```", manual.read_text(), re.DOTALL)
    assert examples
    for example in examples:
        assert parse_spec(example.encode(), manual).title
