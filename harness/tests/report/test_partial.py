"""The verdict `partial`, and an audit's exit status, in each form that a result takes."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from auditing import audit
from bench import RESOLVES, invoke, run_specs
from linkspec.report.stored import read_report
from linkspec.results import CODES, Code, Finding, Reason, Verdict, decide

PARTIAL = RESOLVES + "link: {app: --traditional-format main.o weak.o strong.o}\n"
SOUND = "ld start.o main.o -o"


@pytest.fixture
def built(shop):
    shop.compile({"main.c": "int main(void) { return 0; }"})
    return shop


@pytest.mark.parametrize(
    ("findings", "known", "codes", "verdict"),
    [
        (0, (), "", "pass"),
        (0, (), "note exemption required-refusal unconfirmed-run", "pass"),
        (0, (), "note unchecked-table", "partial"),
        (0, (), "unchecked-table permitted-refusal", "skip"),
        (1, (), "unchecked-fact no-plan disagreement", "fail"),
        (2, (0,), "", "fail"),
        (1, (0,), "known-failure no-plan unchecked-fact", "xfail"),
        (1, (0,), "known-failure no-longer-found", "xpass"),
        (1, (0,), "known-failure disagreement", "error"),
        (1, (), "spec-contradicted", "error"),
    ],
)
def test_the_verdict_follows_from_findings_and_codes(findings, known, codes, verdict):
    reasons = [Reason(Code(code), "any words") for code in codes.split()]
    assert decide([Finding("r", "m")] * findings, reasons, known) == verdict


def test_the_manual_describes_each_code_under_its_verdict():
    manual = (Path(__file__).parents[3] / "docs/results.md").read_text()
    for code in Code:
        verdict = next((f"`{v}`" for v, codes in CODES.items() if code in codes), "none")
        assert f"| `{code}` | {verdict} |" in manual


def test_run_counts_it_apart_and_stays_green(shop):
    ran = run_specs(shop, {"a.yaml": RESOLVES, "b.yaml": PARTIAL}, "--junit", shop / "r.xml")
    assert (ran.status, ran.verdicts) == (0, ["pass", "partial"])
    assert "1 passed, 1 partial, 0 failed" in ran.text
    assert ran.results[1]["reasons"] == ran.results[1]["notes"] != []
    (skipped,) = ElementTree.parse(shop / "r.xml").iter("skipped")
    assert skipped.get("type") == "partial"
    assert skipped.get("message").startswith("partial: app: beyond the model")
    assert read_report(shop / "report.json").results[1].has(Code.UNCHECKED_OPTION)


def test_diff_takes_it_for_broken(shop):
    for name, spec in (("whole", RESOLVES), ("part", PARTIAL)):
        run_specs(shop, spec)
        (shop / "report.json").rename(shop / name)
    worse, better, same = (
        invoke("diff", shop / old, shop / new)
        for old, new in (("whole", "part"), ("part", "whole"), ("part", "part"))
    )
    assert (worse.exit_code, better.exit_code, same.exit_code) == (1, 0, 0)
    assert "BROKEN case   pass -> partial\n  app: beyond the model" in worse.output
    assert "MENDED case   partial -> pass" in better.output
    assert "0 broken, 0 mended, 0 changed" in same.output


@pytest.mark.parametrize("options", [[], ["-n1"]])
def test_pytest_counts_it_apart(shop, options):
    (shop / "specs").mkdir()
    plugin = 'pytest_plugins = ["linkspec.pytest_plugin"]'
    shop.write({"conftest.py": plugin, "specs/a.yaml": RESOLVES, "specs/b.yaml": PARTIAL})
    words = [sys.executable, "-m", "pytest", "-v", *options]
    done = subprocess.run(words, cwd=shop.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "1 passed, 1 partial" in done.stdout


@pytest.mark.parametrize(
    ("build", "status"),
    [
        (f"{SOUND} app", 0),
        (f"{SOUND} app --traditional-format", 3),
        (f"{SOUND} app --traditional-format; false", 2),
        ("true", 2),
    ],
)
def test_an_audits_status_outlasts_a_merge(built, build, status):
    assert audit(built, f"--junit r.xml --html r.html -- sh -c '{build}'").status == status
    first = built.folder.with_suffix(".json").rename(built / "first.json")
    assert audit(built, f"-- {SOUND} other").status == 0
    merged = invoke("merge", first, built.folder.with_suffix(".json"), "--json", built / "m.json")
    assert merged.exit_code == invoke("merge", built / "m.json").exit_code == status
    suites = ElementTree.parse(built / "r.xml").getroot()
    assert suites.get("errors") == str(int(status == 2))
    assert f"has exit status {status}" in (built / "r.html").read_text()


def test_diff_takes_a_build_that_now_fails_for_broken(built):
    for name, ending in (("old", "true"), ("new", "false")):
        audit(built, f"-- sh -c '{SOUND} app; {ending}'")
        built.folder.with_suffix(".json").rename(built / name)
    worse = invoke("diff", built / "old", built / "new")
    assert (worse.exit_code, invoke("diff", built / "new", built / "old").exit_code) == (1, 0)
    assert "BROKEN the build   The command exited with 1." in worse.output


def test_an_audits_report_names_the_linker_and_the_link(built):
    (result,) = audit(built, f"-- {SOUND} app").results
    report = json.loads(built.folder.with_suffix(".json").read_text())
    linker = report["linkers"]["ld"]
    assert linker["version"] == built.run("ld --version").stdout.splitlines()[0]
    assert result["command"] == [*linker["command"], "start.o", "main.o", "-o", "app"]
    assert (result["directory"], len(linker["files"])) == (str(built.folder), 1)
    (build,) = report["builds"]
    assert build["command"] == ["ld", "start.o", "main.o", "-o", "app"]
    assert (build["problems"], build["exit_status"]) == ([], 0)


def test_a_result_names_the_answers_that_it_assumed(shop):
    weak = "__attribute__((weak)) int main(void) { return %d; }"
    shop.compile({"a.c": weak % 11, "b.c": weak % 22})
    shop.run("ld start.o b.o a.o -o app")
    done = audit(shop, "--existing -- start.o a.o b.o -o app")
    assert (done.status, done.results[0]["assumed"]) == (0, {"weak-vs-weak": "last"})
    assert "app: assumed, as the linker's own answer is unknown: weak-vs-weak: last" in done.text
    assert audit(shop, "--existing --linker ld -- start.o a.o b.o -o app").status == 1


@pytest.mark.needs("chromium")
def test_the_page_shows_it(page, shop):
    run_specs(shop, {"a.yaml": RESOLVES, "b.yaml": PARTIAL}, "--html", shop / "r.html")
    page.goto((shop / "r.html").as_uri())
    page.select_option("[name=verdict]", Verdict.PARTIAL.value)
    page.click(".case:not([hidden]) summary")
    assert page.locator(".case:not([hidden])").count() == 1
    assert "the option --traditional-format" in page.inner_text(".case:not([hidden])")
