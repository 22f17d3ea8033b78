"""A change of one bit that alters a program's run, or stops it from loading, never passes."""

from collections import Counter

import pytest

from bit_flips import SUBJECTS, Trial
from linkspec.results import Verdict
from linkspec.toolchain.host import HOST_ARCH

IN_CI = {
    "x86_64 glibc cc pie ld": 400,
    "x86_64 glibc c shared ld.lld-22": 300,
    "x86_64 glibc cc fixed ld.mold": 200,
    "x86_64 musl c static ld.gold": 100,
    "x86_64 musl c pie model": 200,
    "i386 glibc c shared ld": 60,
    "arm glibc cc pie ld": 60,
    "arm newlib c cortex-m0 ld.lld-22": 20,
    "aarch64 glibc c pie ld.lld-22": 60,
    "riscv64 glibc c pie ld": 60,
    "riscv32 none c static ld.lld-22": 40,
    "riscv32 none c pie ld": 40,
}


def share_of(subject):
    """The campaign's changes go mostly to the outputs that are quick to audit and to run."""
    if subject.library == "none":
        return 400
    if subject.library == "newlib":
        return 100
    if subject.kind == "static":
        return 300 if subject.library == "musl" else 12 if subject.language == "c" else 3
    return 2000 if subject.cpu == HOST_ARCH else 120


def case(subject, count, *marks):
    needs = pytest.mark.needs(subject.driver, subject.program, *subject.emulator[:1])
    return pytest.param(subject, count, id=f"{subject} {count}", marks=[needs, *marks])


@pytest.mark.parametrize(
    ("subject", "count"),
    [case(subject, IN_CI[str(subject)]) for subject in SUBJECTS if str(subject) in IN_CI]
    + [case(subject, share_of(subject), pytest.mark.campaign) for subject in SUBJECTS],
)
def test_no_harmful_change_passes(tmp_path, subject, count):
    trial, verdicts = Trial(subject, tmp_path), Counter()
    assert trial.verdict(trial.data) is Verdict.PASS
    assert trial.right[0] == {"c": 15, "cc": 4}[subject.language]

    assert list(trial.false_passes(trial.draw(count, seed=1), verdicts)) == []
    assert verdicts.total() == count
    assert verdicts["fail"] or count < 20


def test_the_campaign_makes_100_000_changes():
    assert sum(map(share_of, SUBJECTS)) >= 100_000
