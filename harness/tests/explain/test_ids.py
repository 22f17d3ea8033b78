"""`explain` and `repro` take a shipped spec's id, from any folder."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from linkspec.cli.main import app
from linkspec.shipped import SPECS
from linkspec.spec.discover import find_specs
from linkspec.spec.lookup import find_case


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def linkspec(*words, status=0):
    done = CliRunner().invoke(app, words)
    assert done.exit_code == status, done.output
    return done.output


def test_ids_are_those_that_run_prints():
    for case in find_specs([SPECS])[::40]:
        assert find_case(Path(case.id)) == case


def test_explain_and_repro_take_an_id():
    name = "copies/aliases+weak-to-weak"
    assert f" {name}   model" in linkspec("explain", name, "--linker", "model")
    linkspec("repro", "plt/lazy-binding", "plt/lazy-binding")
    assert Path("plt/lazy-binding/greet.c").is_file()
    assert find_case(Path("plt/lazy-binding")).path.is_relative_to(SPECS)  # Despite the folder.


def test_a_file_wins_over_an_id():
    Path("plt").mkdir()
    Path("plt/lazy-binding").write_text("title: Mine\nsources: {a.c: 'int main() {}'}")
    assert linkspec("explain", "plt/lazy-binding").startswith("Mine\n")


@pytest.mark.parametrize(
    ("name", "offered"),
    [
        ("plt/lazy-bindng", "plt/lazy-binding"),
        ("lazy-binding", "plt/lazy-binding"),
        ("specs/plt/lazy-binding.yaml", "plt/lazy-binding"),
        ("plt", "plt/bind-now"),
        ("plt/lazy-binding+pie", "plt/lazy-binding"),
        ("copies/aliases", "copies/aliases+weak-to-weak"),
        ("copies/aliases+weak", "copies/aliases+weak-to-weak"),
    ],
)
def test_a_name_that_is_not_one_case_gets_the_ids_to_choose_from(name, offered):
    assert f"  {offered}" in linkspec("explain", name, status=2).splitlines()


def test_the_seed_varies_the_story():
    Path("a.yaml").write_text(
        "title: t\nvary: {numbers: {VALUE: 1..100}}\nsources: {a.c: 'int main() { return VALUE; }'}"
    )
    assert len({linkspec("explain", "a.yaml", "--seed", seed) for seed in "ab"}) == 2
