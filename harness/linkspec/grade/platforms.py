"""One grade in the forms that Gradescope, Autolab and PrairieLearn read.

Each shows text to the student. Gradescope and Autolab cannot be told that a grade is not final, so
they get what has been earned, and the text says that some cases were left ungraded.
"""

import json

from linkspec.grade.feedback import as_text, explain, opening
from linkspec.grade.outcome import Status
from linkspec.grade.score import Grade, Mark, by_stage, tidy, total
from linkspec.grade.suggestions import Commands

_UNFINISHED = "Some cases were not graded. Please tell the course staff."


def gradescope(grade: Grade, commands: Commands, confinement: str) -> str:
    """Write results.json. Gradescope renders output as HTML unless it is marked as text."""
    tests = []
    for mark in grade.marks:
        test: dict[str, object] = {
            "name": mark.id,
            "max_score": tidy(mark.most),
            "output": _case_feedback(grade, mark, commands),
            "output_format": "text",
            # Unlike `hidden`, `after_published` also withholds the total, which would reveal the
            # hidden cases' results.
            "visibility": "after_published" if mark.hidden else "visible",
        }
        if mark.status is not Status.UNGRADED:
            status = "passed" if mark.status is Status.PASS else "failed"
            test |= {"score": tidy(mark.points), "status": status}
        tests.append(test)
    results = {
        "score": grade.total.earned,  # Without it, every test would need a score.
        "output": _preface(grade),
        "output_format": "text",
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"seed": grade.seed, "confinement": confinement},
        "tests": tests,
    }
    return json.dumps(results, indent=1) + "\n"


def autolab(grade: Grade, commands: Commands) -> str:
    """Write the feedback, and then the line of scores, which has one problem for each stage."""
    scores = {stage: total(marks).earned for stage, marks in by_stage(grade.marks).items()}
    unfinished = [] if grade.total.is_final else [_UNFINISHED]
    return "\n".join([as_text(grade, commands), *unfinished, json.dumps({"scores": scores}), ""])


def prairielearn(grade: Grade, commands: Commands) -> str:
    """Write results.json. A submission that is not gradable costs the student no attempt."""
    whole = grade.total
    is_gradable = whole.is_final and any(mark.status is not Status.NOT_RUN for mark in grade.marks)
    results: dict[str, object] = {"gradable": is_gradable, "output": _preface(grade)}
    if is_gradable:
        results["score"] = whole.earned / whole.most if whole.most else 0
        results["tests"] = [
            {
                "name": mark.id,
                "points": tidy(mark.points),
                "max_points": tidy(mark.most),
                "message": mark.status,
                "output": _case_feedback(grade, mark, commands),
            }
            for mark in grade.visible
        ]
    return json.dumps(results, indent=1) + "\n"


def _preface(grade: Grade) -> str:
    unfinished = [] if grade.total.is_final else [_UNFINISHED]
    return "\n".join([*opening(grade), *unfinished]).strip()


def _case_feedback(grade: Grade, mark: Mark, commands: Commands) -> str:
    lines = [mark.title, *explain(grade, mark)]
    if mark.findings and not mark.hidden:  # The kit does not have a hidden case.
        lines += commands.both(grade.source_of(mark))
    return "\n".join(filter(None, lines))
