"""A dialect as a file: what `linkspec probe` prints, and `--dialect` reads."""

from collections.abc import Mapping
from pathlib import Path

from linkmodel.link.variance.dialect import CHOICES
from linkspec.judge.probe import Answer
from linkspec.spec.document import read_document
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.values import unknown


def format_dialect(answers: Mapping[str, Answer]) -> str:
    entries = []
    for choice, answer in answers.items():
        question, sound = CHOICES[choice]
        state = "UNSOUND" if answer.is_unsound else "unknown"
        line = (
            f"{choice}: {answer.value}" if answer.value else f"# {choice} is {state}: {answer.why}"
        )
        entries.append(f"# {question} ({' | '.join(sound)})\n{line}\n")
    return "\n".join(entries)


def load_pins(path: Path) -> dict[str, str]:
    try:
        document = read_document(path, path.read_bytes())
    except OSError as error:
        raise SpecError(Problem(path, 1, f"cannot read it: {error.strerror}")) from None
    if not isinstance(document.data, dict):
        raise SpecError(Problem(path, 1, "expected a map of `choice: answer`"))
    problems = []
    for choice, answer in document.data.items():
        _, line = document.locate((choice,))
        if choice not in CHOICES:
            problems.append(Problem(path, line, unknown("choice", choice, CHOICES)))
        elif answer not in CHOICES[choice].answers:
            complaint = unknown("answer", str(answer), CHOICES[choice].answers)
            problems.append(Problem(path, line, f"{choice}: {complaint}"))
    if problems:
        raise SpecError(*problems)
    return dict(document.data)
