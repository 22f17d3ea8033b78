"""No case of a shipped rubric passes a linker that lacks the very thing that it is about."""

import pytest

from linkspec.grade.rubric import load_rubric
from marks import grade, lost
from must_fail import DYNAMIC, STATIC
from stand_ins import build_all

pytestmark = pytest.mark.needs("bwrap")

MUST_FAIL = {"static": STATIC, "dynamic": DYNAMIC}

# Second faults and habits that could hide a first fault: they overlook errors, leave fields zero,
# refuse for another cause, or change the layout.
MASKS = {
    "static": [
        "PLAIN",
        "SKIPS_32",
        "SKIPS_64+UNDEFINED_ACCEPTED",
        "DUPLICATES_ACCEPTED+UNDEFINED_ACCEPTED+WEAK_REFERENCES_ARE_ZERO",
        "REFERENCE_ERASES_DEFINITION",
        "LAST_WEAK_WINS+REVERSED_LAYOUT+ONE_SEGMENT+NO_SECTION_HEADERS",
        "LOADS_OVERLAP+UNDEFINED_ACCEPTED+WEAK_REFERENCES_ARE_ZERO",
    ],
    "dynamic": [
        "PLAIN",
        "BINDS_LOCALLY+UNDEFINED_IMPORTED+NON_PIC_ACCEPTED",
        "ALWAYS_NOW+WRONG_PHDR_OFFSET",
        "ONE_SEGMENT+ONLY_SYSV_HASH+ADDENDS_ALSO_IN_PLACE+SLOT_FOR_EVERY_NAME",
    ],
}
# With the second quirk, the first does no damage, so the output is right and its case may pass.
CANCELLED = {
    ("LOCALS_CLASH", "DUPLICATES_ACCEPTED"),
    ("COMMONS_CLASH", "DUPLICATES_ACCEPTED"),
    ("WEAK_UNDEFINED_REFUSED", "UNDEFINED_ACCEPTED"),
    ("WEAK_UNDEFINED_REFUSED", "UNDEFINED_IMPORTED"),
    ("RELRO_IN_RODATA", "ONE_SEGMENT"),
    ("NOW_IGNORED", "ALWAYS_NOW"),
}


def lucky_passes(folder, rubric, fault, masks, seeds):
    cases = MUST_FAIL[rubric][fault].split()
    only = [word for case in cases for word in ("-k", case)]
    linkers = build_all(folder, [f"{fault}+{mask}" for mask in masks], rubric)
    lucky = []
    for seed in seeds:
        submissions = grade(folder / str(seed), linkers, *only, rubric=rubric, seed=seed)
        for name, submission in submissions.items():
            failed = {n for n, c in lost(submission).items() if c["status"] in ("fail", "blocked")}
            lucky += [(seed, name, case) for case in cases if case not in failed]
    return lucky


@pytest.mark.parametrize("rubric", MUST_FAIL)
def test_every_case_has_a_fault_that_must_fail_it(rubric):
    named = {case for cases in MUST_FAIL[rubric].values() for case in cases.split()}
    assert named == {entry.id for entry in load_rubric(rubric).entries}


@pytest.mark.parametrize(
    ("rubric", "fault", "mask"),
    [
        ("static", "WEAK_TAKES_MEMBERS", "SKIPS_32"),
        ("static", "WEAK_TAKES_MEMBERS", "UNDEFINED_ACCEPTED+WEAK_REFERENCES_ARE_ZERO"),
        ("static", "OWN_DEFINITION_WINS", "LAST_WEAK_WINS"),
        ("static", "MEMSZ_WITHOUT_PADDING", "LOADS_OVERLAP"),
        ("dynamic", "NO_32", "NON_PIC_ACCEPTED"),
    ],
)
def test_a_second_fault_does_not_hide_the_first(tmp_path, rubric, fault, mask):
    assert lucky_passes(tmp_path, rubric, fault, [mask], [7]) == []


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("rubric", "fault"), [(rubric, fault) for rubric in MUST_FAIL for fault in MUST_FAIL[rubric]]
)
def test_a_fault_fails_its_cases_whatever_the_seed_and_the_other_faults(tmp_path, rubric, fault):
    masks = [m for m in MASKS[rubric] if CANCELLED.isdisjoint((fault, q) for q in m.split("+"))]
    assert lucky_passes(tmp_path, rubric, fault, masks, [1, 2, 3]) == []
