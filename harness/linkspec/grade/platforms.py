"""One grade in the forms that Gradescope, Autolab and PrairieLearn read.

Each shows text to the student. Gradescope and Autolab cannot be told that a grade is not final, so
they get what has been earned, and the text says that some cases were left ungraded.
"""

import json

from linkspec.grade.feedback import again, as_text, explain, title_of
from linkspec.grade.outcome import Status
from linkspec.grade.rubric import Assignment
from linkspec.grade.score import Grade, Mark, by_stage, tidy, total
from linkspec.report.text import printable

_UNFINISHED = "Some cases were not graded, through no fault of yours. Please tell the course staff."


def gradescope(assignment: Assignment, grade: Grade, confinement: str) -> str:
    """Gradescope renders output as HTML unless it is told that it is text."""
    tests = []
    for mark in grade.marks:
        test: dict[str, object] = {
            "name": mark.entry.id,
            "max_score": tidy(mark.entry.points),
            "output": _case_feedback(assignment, grade, mark),
            "output_format": "text",
            # Unlike `hidden`, this also keeps back the total, which would tell how they went.
            "visibility": "after_published" if mark.entry.hidden else "visible",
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
        "extra_data": {"seed": grade.state.seed, "confinement": confinement},
        "tests": tests,
    }
    return json.dumps(results, indent=1) + "\n"


def autolab(assignment: Assignment, grade: Grade) -> str:
    """Feedback, and then the line of scores, with a problem for each stage."""
    scores = {stage: total(marks).earned for stage, marks in by_stage(grade.marks).items()}
    unfinished = [] if grade.total.is_final else [_UNFINISHED]
    return "\n".join([as_text(assignment, grade), *unfinished, json.dumps({"scores": scores}), ""])


def prairielearn(assignment: Assignment, grade: Grade) -> str:
    """What is not gradable costs the student no attempt."""
    whole = grade.total
    is_gradable = whole.is_final and bool(grade.state.outcomes)
    results: dict[str, object] = {"gradable": is_gradable, "output": _preface(grade)}
    if is_gradable:
        results["score"] = whole.earned / whole.most if whole.most else 0
        results["tests"] = [
            {
                "name": mark.entry.id,
                "points": tidy(mark.points),
                "max_points": tidy(mark.entry.points),
                "message": mark.status,
                "output": _case_feedback(assignment, grade, mark),
            }
            for mark in grade.visible
        ]
    return json.dumps(results, indent=1) + "\n"


def _preface(grade: Grade) -> str:
    parts = (grade.problem, grade.state.build_log, "" if grade.total.is_final else _UNFINISHED)
    return printable("\n".join(filter(None, parts)))


def _case_feedback(assignment: Assignment, grade: Grade, mark: Mark) -> str:
    lines = [title_of(grade, mark), *explain(mark)]
    if mark.status is Status.FAIL:
        lines.append(f"again: {again(assignment, mark)}")
    return "\n".join(filter(None, lines))
