"""Grading stand-in linkers by a shipped rubric, and what to assert of their marks."""

import json
import subprocess
from fnmatch import fnmatch
from typing import NamedTuple

import pytest

from bench import invoke
from linkmodel.arch import ARCHES
from linkspec.grade.rubric import load_rubric
from linkspec.spec.load import load_spec
from linkspec.toolchain.build import prepare
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.linker import ModelLinker
from linkspec.toolchain.steps import make_archive


class Fault(NamedTuple):
    case: str
    """Where it must be found, rather than be blocked by something else."""
    rule: str
    words: str
    """Part of that finding."""
    touches: str = ""
    """The other cases that it may cost."""


def grade(out, submissions, *options, rubric="static", seed=7):
    """By name: each submission's part of grades.json."""
    done = invoke("grade", rubric, *submissions, "--out", out, "--seed", seed, *options)
    assert done.exit_code in (0, 1), done.output
    submissions = json.loads((out / "grades.json").read_text())["submissions"]
    return {submission["name"]: submission for submission in submissions}


def lost(submission):
    return {case["id"]: case for case in submission["cases"] if case["status"] != "pass"}


def assert_full_marks(submission):
    assert lost(submission) == {}
    assert submission["score"] == submission["max_score"] > 0


def assert_diagnosed(submission, fault):
    cases = lost(submission)
    allowed = [fault.case, *fault.touches.split()]
    assert [name for name in cases if not any(fnmatch(name, each) for each in allowed)] == []
    assert {case["status"] for case in cases.values()} <= {"fail", "blocked"}
    assert submission["score"] == submission["max_score"] - sum(
        case["max_points"] for case in cases.values()
    )
    assert cases[fault.case]["status"] == "fail"
    findings = cases[fault.case]["findings"]
    texts = [" ".join((f["message"], *f["details"])) for f in findings if f["rule"] == fault.rule]
    assert any(fault.words in text for text in texts), findings


def some_and_all(*keywords):
    """The cases that show the point in CI, and the whole rubric in a campaign."""
    some = [word for keyword in keywords for word in ("-k", keyword)]
    whole = pytest.param([], marks=pytest.mark.campaign)
    return pytest.mark.parametrize("only", [some, whole], ids=["some", "all"])


def compiled_cases(assignment, folder):
    """Each case's entry, its spec, and a build with its objects."""
    rubric = assignment.rubric
    compiler = find_compiler(rubric.cc, ARCHES[rubric.arch])
    for entry in assignment.entries:
        spec = load_spec(entry.spec, "1")
        spec = spec.model_copy(update={"cflags": (*rubric.cflags, *spec.cflags)})
        yield entry, spec, prepare(spec, folder / entry.id, compiler)


def native_failures(rubric, linkers, folder, only):
    """The linkers and cases whose programs go wrong under the real kernel and loader.

    Grading uses the emulator alone, so this is what shows that a stand-in is sound or harmless."""
    assignment = load_rubric(rubric)
    if only:
        assignment = assignment.only(only[1::2])
    cases = [case for case in compiled_cases(assignment, folder / "native") if case[1].run]
    assert cases
    failures = []
    for entry, spec, build in cases:
        for linker in linkers:
            for step in build.steps:
                (build.folder / step.output).unlink(missing_ok=True)
                if step.is_archive:
                    make_archive(step, build.folder)
                elif step.output in entry.given:
                    assert ModelLinker().link(step.arguments, build.folder).status == 0
                else:
                    subprocess.run([linker, *step.arguments], cwd=build.folder, check=True)
            for name, file in spec.run.replace.items():
                (build.folder / file).replace(build.folder / name)
            program = build.folder / build.steps[-1].output
            program.chmod(0o755)
            paths = {"LD_LIBRARY_PATH": str(build.folder)}
            ran = subprocess.run([program], env=paths, capture_output=True, timeout=60)
            if ran.returncode != spec.run.exit:
                failures.append((linker.name, entry.id, ran.returncode, ran.stderr))
    return failures
