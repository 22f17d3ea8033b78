"""A known bug explains its own findings, and no others."""

from dataclasses import replace

import pytest

from bench import script
from bug_list import FOUND
from fuzzing import SHOWN_BY, target_for
from linkspec.generate.bugs import FOLDER, Bug, load_bugs, suspects
from linkspec.generate.circumstances import circumstances_of
from linkspec.generate.confirm import confirm, finding_of
from linkspec.generate.reporter import Reporter
from linkspec.generate.scenario import Definition, File, Input, Scenario, Use
from linkspec.report.terminal import Terminal
from linkspec.results import Finding, summary_of
from linkspec.shipped import SPECS
from linkspec.suite.suite import Settings, Suite

SOURCES = {
    "main.s": ".globl main; main: .data; .quad shared, plain; .comm shared,8",
    "other.s": ".data; .weak shared; .globl plain; shared: plain: .quad 1",
}
ARGUMENTS = "-pie -z now start.o main.o other.o"


def bugs(conditions, pattern="got.slot|relocation.value: ...leads astray"):
    return {"bug": Bug(reason="It is wrong.", signatures={conditions: pattern})}


def explained(shop, known, finding):
    shop.compile(SOURCES)
    instances = circumstances_of(finding, ARGUMENTS.split(), shop.plan(ARGUMENTS))
    return [bool(list(suspects(known, *instance))) for instance in instances.items()]


@pytest.mark.parametrize(
    ("conditions", "subject", "is_known"),
    [
        ("pie -z:now common loser:weak", "main.o:.data+0x0", True),
        ("shared|pie !--gc-sections common", "main.o:.data+0x0", True),
        ("shared common", "main.o:.data+0x0", False),
        ("common !loser:weak", "main.o:.data+0x0", False),
        ("common", "main.o:.data+0x8", False),
        ("anywhere common", "main.o:.data+0x8", False),
        ("common", "shared", True),
        ("common", "plain", False),
        ("anywhere common", "plain", False),
        ("common", "something", False),
        ("pie", "something", True),
        ("anywhere common", "something", True),
        ("anywhere common in-section", "something", False),
    ],
)
def test_the_symbol_at_fault_must_meet_all_the_conditions(shop, conditions, subject, is_known):
    finding = Finding("relocation.value", f"{subject} leads astray")
    assert explained(shop, bugs(conditions), finding) == [is_known]
    assert explained(shop, bugs(conditions), replace(finding, rule="plt.call")) == [False]
    assert explained(shop, bugs(conditions, "relocation.value: ...is odd"), finding) == [False]


def test_a_signature_serves_for_any_offset(shop):
    details = ("reaches  0x8  nothing that is loaded",)
    finding = Finding("relocation.value", "main.o:.data+0x0", details)
    known = bugs("common", "relocation.value: ...reaches 0x0 nothing")
    assert explained(shop, known, finding) == [False]
    finding = replace(finding, details_without_offset=("reaches  0x0  nothing that is loaded",))
    assert explained(shop, known, finding) == [True]


def test_each_instance_of_a_finding_is_matched_on_its_own(shop):
    texts = ("shared leads astray", "plain leads astray", "shared is odd", "0 leads astray, shared")
    finding = summary_of([Finding("relocation.value", text) for text in texts])
    assert explained(shop, bugs("common"), finding) == [True, False, False, True]


@pytest.mark.parametrize(
    ("conditions", "pattern", "complaint"),
    [
        ("common", "any", "rule"),
        ("common", "got.slot|nonsense: ...leads astray", "rule"),
        ("common", [], "empty|at least"),
        ("common", "got.slot: ...", "say what is wrong"),
        ("common", "got.slot: ...+0x", "say what is wrong"),
        ("common", "got.slot: ...(R_X86_64_64)...should ...as the loader finds it", "say what"),
        ("common", "link.sound-link-succeeds: a sound link was refused: the linker", "say what"),
        ("common", "relocation.overflow: the link should have been refused", "say what is wrong"),
        ("anywhere !common", "got.slot: ...leads astray", "name something"),
    ],
)
def test_a_signature_that_says_nothing_is_refused(conditions, pattern, complaint):
    with pytest.raises(ValueError, match=complaint):
        bugs(conditions, pattern)


def test_a_new_failure_beside_a_known_one_is_still_new_and_cannot_shrink_into_it(shop):
    target = target_for(script(shop, 'exec ld "$@" -z execstack -e main'), shop.folder)
    target.bugs = bugs("program", "structure.stack: ...is executable")
    inputs = (Input((File("a", (Definition("fn1", "a"),)),)),)
    outcome = target.try_one(Scenario(File("main", uses=(Use("fn1"),)), inputs))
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
        elif (path.stem, name) not in SHOWN_BY:
            assert len((folder / f"{name}.yaml").read_text().splitlines()) <= 60


@pytest.mark.needs("ld.mold")
def test_a_spec_leaves_out_the_links_that_rest_on_a_faulty_output(tmp_path):
    """mold's `-r` makes the reference weak, and only so can the program be linked at all."""
    strong = Input((File("z", uses=(Use("fn1"),)),))
    scenario = Scenario(File("main", uses=(Use("fn1", weak=True),)), (strong,), is_partial=True)
    target = target_for("ld.mold", tmp_path)
    outcome = target.try_one(scenario)
    failure = confirm(target, outcome, outcome.causes[0])
    assert (failure.verdict, failure.cause.rule) == ("fail", "partial.keeps-meaning")
    assert failure.text.endswith("partial.o: -r main.o z.o\n")


def test_a_fault_of_ours_is_an_error_though_it_looks_like_a_known_bug(shop, monkeypatch):
    monkeypatch.setattr("linkspec.generate.build.predict_output", lambda *_: "wrong")
    target, inputs = (
        target_for("ld", shop.folder),
        (Input((File("a", (Definition("fn1", "a"),)),)),),
    )
    outcome = target.try_one(Scenario(File("main", uses=(Use("fn1"),)), inputs))
    outcome = replace(outcome, known=dict.fromkeys(outcome.findings, "bug"))
    suite = Suite(Settings(), shop.folder)
    reporter = Reporter("ld", suite, shop.folder, bugs("program"), Terminal())
    reporter.keep(confirm(target, outcome, outcome.causes[0]))
    assert (outcome.causes[0].bug, reporter.verdicts) == ("bug", ["error"])
