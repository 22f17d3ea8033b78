"""Writing a grading run's results into its folder."""

from collections.abc import Iterator, Sequence

from linkspec.grade import platforms
from linkspec.grade.grading_run import GradingRun
from linkspec.grade.ledger import Ledger
from linkspec.grade.pages import Pages
from linkspec.grade.score import Grade
from linkspec.grade.tables import as_csv, as_json
from linkspec.report.files import write_report


def publish(grading: GradingRun, grades: Sequence[Grade], ledger: Ledger) -> None:
    """An earlier run's file that this one does not renew is removed, as its marks may be stale."""
    out, written = ledger.out, []
    for name, text in _files(grading, grades):
        write_report(out / name, text)
        written.append(name)
    for name in ledger.published() - set(written):
        (out / name).unlink(missing_ok=True)
    ledger.keep_published(written)


def _files(grading: GradingRun, grades: Sequence[Grade]) -> Iterator[tuple[str, str]]:
    assignment, pages = grading.assignment, Pages(grading)
    yield "grades.csv", as_csv(grades)
    yield "grades.json", as_json(grading, grades)
    yield "index.html", pages.overview(grades)
    if grading.demands:
        yield "handout.txt", grading.handout
    for grade in grades:
        slug = grade.paper.submission.slug
        yield f"students/{slug}.html", pages.student(grade)
        results = platforms.gradescope(assignment, grade, grading.confinement)
        yield f"gradescope/{slug}/results.json", results
        yield f"prairielearn/{slug}/results.json", platforms.prairielearn(assignment, grade)
        yield f"autolab/{slug}.txt", platforms.autolab(assignment, grade)
