"""What the generator can find, which takes too long for CI."""

import json
import os
import re

import pytest

from bench import LINKSPEC, invoke
from bug_list import FOUND
from fuzzing import Hunt, scenarios_of
from mutants import MUTANTS

pytestmark = pytest.mark.campaign

SCENARIOS = 3000


@pytest.mark.needs("ld.bfd")
def test_the_generator_alone_catches_four_in_five_faulty_linkers(tmp_path):
    hunt = Hunt(scenarios_of(1, SCENARIOS), tmp_path)
    missed = [name for name, mutant in MUTANTS.items() if hunt.catch(mutant) is None]
    assert len(missed) <= len(MUTANTS) / 5, missed


@pytest.mark.needs("ld.mold")
def test_three_rules_that_mold_breaks_are_found_from_a_cold_start(shop, monkeypatch):
    monkeypatch.setenv("LINKSPEC_CACHE", str(shop / "cache"))
    options = ["--linker", "ld.mold", "--scenarios", "120", "--seed", "1", "--out", "out"]
    shop.run([*LINKSPEC, "fuzz", *options], check=False)
    assert all(len(path.read_text().splitlines()) <= 60 for path in (shop / "out").iterdir())
    again = invoke("run", shop / "out", "--linker", "ld.mold")
    assert len(set(re.findall(r"^  rule (\S+):", again.output, re.MULTILINE))) >= 3


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.needs(f"ld.{n}")) for n in sorted(os.listdir(FOUND))]
)
def test_the_listed_bugs_fail_their_linker_and_not_the_model(shop, name):
    """Each folder is named after the command of the version that has its bugs."""
    report = shop / "report.json"
    invoke("run", FOUND / name, "--linker", f"ld.{name}", "--linker", "model", "--json", report)
    for result in json.loads(report.read_text())["results"]:
        expected = ("pass", "skip") if result["linker"] == "model" else ("fail",)
        assert result["verdict"] in expected, result
