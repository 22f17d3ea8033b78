"""What users stored with a release, and the names that its docs show, work in every later one.

stored/README.md says how the files were made.
"""

import json
import pkgutil
import shutil
from dataclasses import asdict
from functools import reduce
from operator import getitem
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bench import invoke
from linkmodel.link.variance.dialect import NAMED_CHOICES
from linkspec import pytest_plugin
from linkspec.cli.main import app
from linkspec.grade.folder import GradesFolder
from linkspec.grade.rubric import load_rubric
from linkspec.grade.submissions import find_submissions
from linkspec.report.signature import signature
from linkspec.report.stored import read_report
from linkspec.rules import RULES
from linkspec.shipped import SPECS
from linkspec.toolchain.host import HOST_ARCH

RELEASE = Path(__file__).parent / "stored" / "0.1.0"
REPORTS = {
    "shards": (["shard-1.json", "shard-2.json"], 2),
    "two-linkers": (["two-linkers.json"], 0),
    "macho-and-pe": (["macho-and-pe.json"], 0),
    "false-facts": (["false-facts.json"], 2),
    "audit": (["audit.json"], 1),
}
"""The files of each run, and the status with which the release merged them."""
REWORDED = {
    "macho+rebinding": [
        "load.rebind: at `enter _main`, app has no slot for _none",
        "load.rebind: at `enter _main`, no module has a function _none",
        "load.rebind: at `enter _main`, no module has a writable pointer variable _none",
    ]
}
"""Today's findings, for the cases in which the wording has changed since the release."""

on_x86_64 = pytest.mark.skipif(HOST_ARCH != "x86_64", reason="the stored specs are for x86-64")


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy of the release's folder, as the working directory."""
    folder = shutil.copytree(RELEASE, tmp_path / "stored")
    # A submission's digest covers its modes, which git does not keep.
    for path in (folder / "lab/submissions").rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
    (folder / "my-ld").chmod(0o755)
    monkeypatch.chdir(folder)
    return folder


def read(path):
    return json.loads(Path(path).read_text())


def only_keys_of(old, new):
    """`new` without the keys that were added since `old`, at any depth."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_keys_of(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [*map(only_keys_of, old, new)]
    return new


def results_of(*paths):
    return {(r["id"], r["linker"]): r for path in paths for r in read(path)["results"]}


def run(*arguments):
    done = invoke("run", *arguments, "-j1", "--fresh", "--json", "today.json")
    return done, {name: result for (name, _), result in results_of("today.json").items()}


def test_the_stored_shards_have_every_verdict_of_the_release_and_pictures():
    results = results_of(*RELEASE.glob("reports/shard-*.json")).values()
    assert {r["verdict"] for r in results} == {"pass", "fail", "xfail", "xpass", "error", "skip"}
    assert any(r["pictures"] and r["pictures"]["got"] for r in results)


@pytest.mark.parametrize(("names", "status"), REPORTS.values(), ids=REPORTS)
def test_reports_keep_every_value_through_merge(stored, names, status):
    paths = [stored / "reports" / name for name in names]
    assert invoke("merge", *paths, "--json", "once.json").exit_code == status
    assert invoke("merge", "once.json", "--json", "twice.json").exit_code == status
    assert read("twice.json") == read("once.json")

    old, new = results_of(*paths), results_of("once.json")
    assert new.keys() == old.keys()
    assert only_keys_of(old, new) == old
    for path in paths:
        head = {key: value for key, value in read(path).items() if key not in ("results", "shard")}
        assert only_keys_of(head, read("once.json")) == head


@pytest.mark.parametrize(("names", "status"), REPORTS.values(), ids=REPORTS)
def test_reports_go_through_diff_html_and_junit(stored, names, status):
    paths = [stored / "reports" / name for name in names]
    done = invoke("merge", *paths, "--json", "all.json", "--html", "page", "--junit", "junit")
    assert done.exit_code == status
    results = results_of(*paths).values()
    page = (stored / "page").read_text()
    shown = {r["id"] for r in results} - {"options+riscv"}  # A page leaves out other CPUs' cases.
    assert [name for name in shown if name not in page] == []
    junit = ElementTree.parse("junit").getroot()
    assert int(junit.get("tests")) == len(results)
    assert int(junit.get("failures")) == sum(r["verdict"] in ("fail", "xpass") for r in results)
    for path in paths:
        done = invoke("diff", path, "all.json" if len(paths) == 1 else path)
        assert (done.exit_code, "0 broken, 0 mended" in done.output) == (0, True), done.output


@on_x86_64
@pytest.mark.needs("ld.bfd")
def test_elf_specs_have_the_same_verdicts_and_known_failures_still_excuse(stored):
    before = (stored / "known.yaml").read_text()
    done, results = run("specs", "--linker", "./my-ld", "--known", "known.yaml", "--update")
    expected = {
        "pass": ["dialects", "running", "variants+weak+pie"],
        "xfail": [
            *("files", "fuzzed", "options+bound", "options+collected", "options+whole"),
            "variants+strong+fixed",
        ],
        "skip": ["macho", "options+folded", "options+riscv", "options+stripped", "pe"],
        "error": ["contradicted"],
    }
    verdicts = {name: verdict for verdict, names in expected.items() for name in names}
    # `--update` rewrites the entry of any finding whose wording has changed.
    assert (stored / "known.yaml").read_text() == before
    assert {name: result["verdict"] for name, result in results.items()} == verdicts, done.output


@on_x86_64
@pytest.mark.needs("ld.bfd")
def test_a_sound_linker_passes_the_specs_under_the_stored_dialect(stored):
    specs = [f"specs/{name}.yaml" for name in ("files", "fuzzed", "dialects", "variants")]
    done, results = run(*specs, "--linker", "ld.bfd", "--dialect", "dialect.yaml")
    assert [result["verdict"] for result in results.values()] == ["pass"] * 5, done.output
    pins = read(stored / "reports/shard-1.json")["pins"]
    assert pins
    assert read("today.json")["pins"] == pins


@on_x86_64
@pytest.mark.needs("ld.bfd", "ld.gold")
@pytest.mark.parametrize("answer", ["kept", "dropped"])
def test_files_that_name_a_retired_choice_open_and_its_bug_is_a_finding(stored, answer):
    spec = (SPECS / "dialect/link-order-gc.yaml").read_text().partition("expect:")[0]
    Path("old.yaml").write_text(
        f"{spec}when:\n"
        "  - {dialect: {link-order-gc: kept}, expect: {app: {contains: still-here}}}\n"
        "  - {dialect: {link-order-gc: dropped}, expect: {app: {lacks: still-here}}}\n"
    )
    Path("pins.yaml").write_text(f"link-order-gc: {answer}\n")
    for linker, verdict in (("ld.bfd", "pass"), ("ld.gold", "fail")):
        done, results = run("old.yaml", "--linker", linker, "--dialect", "pins.yaml")
        assert results["old"]["verdict"] == verdict, done.output
    assert results["old"]["findings"][0]["rule"] == "gc.link-order"

    rubric = stored / "lab/lab.yaml"
    pin = f"link-order-gc: {answer}"
    rubric.write_text(rubric.read_text().replace("archive-search: earlier", pin))
    assert load_rubric(str(rubric)).rubric.dialect == {"link-order-gc": answer}


@pytest.mark.needs("clang", "ld64.lld-22", "lld-link")
def test_macho_and_pe_specs_still_pass(stored):
    done, results = run("specs/macho.yaml", "specs/pe.yaml")
    assert [result["verdict"] for result in results.values()] == ["pass"] * 2, done.output


@on_x86_64
@pytest.mark.needs("clang", "ld64.lld-22", "lld-link")
def test_findings_about_stated_facts_keep_their_wording(stored):
    """Files of known failures name findings by their words, in any order."""

    def signatures(path):
        return {r.id: sorted(map(signature, r.findings)) for r in read_report(path).results}

    run("false-facts")
    released = signatures(stored / "reports/false-facts.json")
    assert all(released.values())
    assert signatures(stored / "today.json") == released | REWORDED


def test_every_line_of_a_grading_journal_parses(stored):
    out = stored / "lab/grades"
    submissions = find_submissions(sorted((stored / "lab/submissions").iterdir()), out)
    assert len(submissions) == 2
    for submission in submissions:
        lines = (out / f".progress/{submission.slug}.jsonl").read_text().strip().splitlines()
        old = dict(map(json.loads, lines))
        outcomes = GradesFolder(out).outcomes(submission)
        new = json.loads(json.dumps({key: asdict(outcome) for key, outcome in outcomes.items()}))
        assert len(old) == 4  # The installation, and three cases.
        assert only_keys_of(old, new) == old


@on_x86_64
@pytest.mark.needs("ld.bfd", "bwrap")
def test_grading_into_an_old_folder_keeps_its_seeds_marks_and_files(stored, monkeypatch):
    monkeypatch.chdir("lab")
    submissions = sorted(Path("submissions").iterdir())
    done = invoke("grade", "lab.yaml", *submissions, "--out", "grades", "-j1")
    assert done.exit_code == 1, done.output

    old, new = RELEASE / "lab/grades", stored / "lab/grades"
    names = [path.relative_to(old) for path in old.rglob("*")]
    assert [name for name in names if not (new / name).exists()] == []
    for name in ("grades.csv", "autolab/ada.sh.txt"):
        assert (new / name).read_text() == (old / name).read_text()
    for name in (".progress/seeds.json", ".progress/published.json"):
        assert read(new / name) == read(old / name)
    for journal in old.glob(".progress/*.jsonl"):
        assert (new / ".progress" / journal.name).read_text().startswith(journal.read_text())
    marks = read(old / "grades.json")
    del marks["compiler"]
    for submission in marks["submissions"]:
        del submission["cpu_seconds"]
    assert only_keys_of(marks, read(new / "grades.json")) == marks


@on_x86_64
@pytest.mark.needs("ld.bfd", "bwrap")
def test_a_narrower_run_into_an_old_folder_keeps_the_rest(stored, monkeypatch):
    monkeypatch.chdir("lab")
    done = invoke("grade", "lab.yaml", "submissions/ben", "-k", "call", "--out", "grades", "-j1")
    assert done.exit_code == 0, done.output

    old, new = RELEASE / "lab/grades", stored / "lab/grades"
    for name in ("grades.csv", "students/ada.sh.html"):
        assert (new / name).read_text() == (old / name).read_text()
    rows = read(old / "grades.json")["submissions"]
    del rows[1]["cpu_seconds"]
    assert only_keys_of(rows, read(new / "grades.json")["submissions"]) == rows
    assert "should have been refused" in (new / "students/ben.html").read_text()


def command_options():
    commands = {"linkspec": app} | {f"linkspec {name}": c for name, c in app.commands.items()}
    return {
        name: [word for each in command.params for word in each.opts if word.startswith("-")]
        for name, command in commands.items()
    }


def pytest_settings():
    class Parser(list):
        def getgroup(self, _):
            return self

        def addini(self, name, *_, **__):
            self.append(name)

        addoption = addini

    pytest_plugin.pytest_addoption(parser := Parser())
    return parser


def schema_words(node, root=None, path=""):
    """Yields each key and each keyword that a JSON Schema allows, with the path to it."""
    if not isinstance(node, dict):
        return
    root = node if root is None or "$id" in node else root
    path = node["$id"].rpartition(":")[2] if "$id" in node else path
    if "$ref" in node:
        target = reduce(getitem, node["$ref"].split("/")[1:], root)
        yield from schema_words(target, root, path)
    yield from ((path, str(word)) for word in node.get("enum", ()))
    for key, inner in node.get("properties", {}).items():
        yield path, key
        yield from schema_words(inner, root, f"{path}.{key}")
    inners = [node.get(key) for key in ("items", "additionalProperties", "propertyNames")]
    inners += [node.get("then"), node.get("else"), *node.get("patternProperties", {}).values()]
    for inner in (*inners, *node.get("anyOf", ()), *node.get("oneOf", ())):
        yield from schema_words(inner, root, path)


def format_words():
    found = {}
    for options, name in (((), ""), (("--rubric",), "rubric")):
        for path, word in schema_words(json.loads(invoke("schema", *options).output), path=name):
            found.setdefault(path, []).append(word)
    return found


INTERFACE = {
    "rules": lambda: {"ids": RULES},
    "dialect": lambda: {name: choice.answers for name, choice in NAMED_CHOICES.items()},
    "options": lambda: command_options() | {"pytest": pytest_settings()},
    "keys": format_words,
}


@pytest.mark.parametrize("part", INTERFACE)
def test_every_released_name_still_exists(part):
    released, today = read(RELEASE / "interface.json")[part], INTERFACE[part]()
    assert released
    missing = [
        (group, name)
        for group, names in released.items()
        for name in names
        if name not in today.get(group, ())
    ]
    assert missing == []


@pytest.mark.parametrize("path", read(RELEASE / "interface.json")["imports"])
def test_every_documented_import_path_still_exists(path):
    assert pkgutil.resolve_name(path)
