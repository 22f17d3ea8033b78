"""A known bug explains its own findings, and no others."""

from dataclasses import replace

import pytest

from bench import script
from found_page import FOUND, found_page
from fuzzing import bench_for
from linkspec.generate.account import Account
from linkspec.generate.bugs import FOLDER, Bug, load_bugs, suspects
from linkspec.generate.circumstances import circumstances_of
from linkspec.generate.confirm import confirm, finding_of
from linkspec.generate.scenario import Definition, File, Input, Scenario, Use
from linkspec.report.terminal import Terminal
from linkspec.results import Finding
from linkspec.shipped import SPECS

SOURCES = {
    "main.s": ".globl main; main: .data; .quad shared, plain; .comm shared,8",
    "other.s": ".data; .weak shared; .globl plain; shared: plain: .quad 1",
}
ARGUMENTS = "-pie -z now start.o main.o other.o"


def bugs(where, form="relocation.value: ...R_X86_64_64"):
    return {"bug": Bug(reason="It is wrong.", signs={where: form})}


@pytest.mark.parametrize(
    ("where", "site", "also", "is_known"),
    [
        ("pie -z:now common rival:weak", 0, None, True),
        ("shared|pie !--gc-sections common", 0, None, True),
        ("shared common", 0, None, False),
        ("common !rival:weak", 0, None, False),
        ("common", 8, None, False),
        ("common", 0, 8, False),
        ("anywhere common", 8, None, True),
        ("anywhere common in-section", 8, None, False),
    ],
)
def test_the_symbol_at_each_site_must_have_all_that_the_bug_needs(
    shop, where, site, also, is_known
):
    shop.compile(SOURCES)
    details = (f"also at  main.o:.data+{also:#x}",) if also else ()
    finding = Finding("relocation.value", f"main.o:.data+{site:#x}  x  (R_X86_64_64)", details)
    around = circumstances_of(finding, ARGUMENTS.split(), shop.plan(ARGUMENTS))
    assert bool(list(suspects(bugs(where), finding, around))) == is_known
    assert not list(suspects(bugs(where, "relocation.value: ...PC32"), finding, around))


def test_any_finding_means_any_that_points_to_the_symbol(shop):
    shop.compile(SOURCES)

    def is_known(where, message):
        finding = Finding("table.symbols", message)
        around = circumstances_of(finding, ARGUMENTS.split(), shop.plan(ARGUMENTS))
        return bool(list(suspects(bugs(where, "any"), finding, around)))

    assert is_known("common", "shared is wrong")
    assert not is_known("common", "plain is wrong")
    assert not is_known("common", "something is wrong")
    assert is_known("anywhere common", "something is wrong")


def test_a_new_failure_beside_a_known_one_is_still_new_and_cannot_shrink_into_it(shop):
    bench = bench_for(script(shop, 'exec ld "$@" -z execstack -e main'), shop.folder)
    bench.bugs = bugs("program", "structure.stack: ...stack")
    inputs = (Input((File("a", (Definition("fn1", "a"),)),)),)
    outcome = bench.try_one(Scenario(File("main", uses=(Use("fn1"),)), inputs))
    new, known = outcome.causes
    assert (new.rule, new.bug, known.bug) == ("structure.entry", "", "bug")
    assert finding_of(outcome, new)
    assert not finding_of(replace(outcome, known=dict.fromkeys(outcome.findings, "bug")), new)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_known_bug_has_a_short_spec(path):
    (folder,) = FOUND.glob(f"{path.stem}*")
    for name, bug in load_bugs(path).bugs.items():
        if bug.case:
            assert (SPECS / f"{bug.case.partition('+')[0]}.yaml").exists()
        else:
            assert len((folder / f"{name}.yaml").read_text().splitlines()) <= 60


def test_the_manual_lists_the_known_bugs():
    page = (SPECS.parent / "docs" / "found.md").read_text()
    assert found_page() == page, "run: python harness/tests/found_page.py > docs/found.md"


@pytest.mark.needs("ld.mold")
def test_a_spec_leaves_out_the_links_that_rest_on_a_faulty_output(tmp_path):
    """mold's `-r` makes the reference weak, and only so can the program be linked at all."""
    strong = Input((File("z", uses=(Use("fn1"),)),))
    scenario = Scenario(File("main", uses=(Use("fn1", weak=True),)), (strong,), is_partial=True)
    bench = bench_for("ld.mold", tmp_path)
    outcome = bench.try_one(scenario)
    failure = confirm(bench, outcome, outcome.causes[0])
    assert (failure.verdict, failure.cause.rule) == ("fail", "partial.keeps-meaning")
    assert failure.text.endswith("partial.o: -r main.o z.o\n")


def test_a_fault_of_ours_is_an_error_though_it_looks_like_a_known_bug(shop, monkeypatch):
    monkeypatch.setattr("linkspec.generate.trial.predict_output", lambda *_: "wrong")
    bench, inputs = bench_for("ld", shop.folder), (Input((File("a", (Definition("fn1", "a"),)),)),)
    outcome = bench.try_one(Scenario(File("main", uses=(Use("fn1"),)), inputs))
    outcome = replace(outcome, known=dict.fromkeys(outcome.findings, "bug"))
    account = Account("ld", "x86_64", shop.folder, bugs("program"), Terminal())
    account.keep(confirm(bench, outcome, outcome.causes[0]))
    assert (outcome.causes[0].bug, account.verdicts) == ("bug", ["error"])
