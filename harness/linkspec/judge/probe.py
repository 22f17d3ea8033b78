"""Finds a linker's dialect by making small links with it.

Nothing is inferred from the linker's name, so an unknown linker is judged fairly. The probe of a
choice is the shipped spec `dialect/<choice>`, which states an outcome for each answer.
"""

import fcntl
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from linkmodel.link.variance.dialect import CHOICES, NAMED_CHOICES, pinned
from linkspec.judge.control.specs import (
    first_mismatch,
    missing_option,
    similar_link_failure,
    takes_lto,
)
from linkspec.shipped import SPECS
from linkspec.spec.document import read_document
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.load import load_spec
from linkspec.spec.values import unknown
from linkspec.toolchain.build import prepare
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import make_links
from linkspec.toolchain.store import digest


class Answer(NamedTuple):
    value: str | None
    """None if the probe could not tell. Then any sound answer passes."""
    why: str = ""
    is_unsound: bool = False
    """Whether the linker made the control link, yet gave none of the sound answers."""


def probe(choice: str, linker: Linker, compiler: Compiler) -> Answer:
    """Find the linker's answer to one choice.

    A choice that belongs to one CPU is probed without `-m`, since the emulation might decide it. A
    probe that fails with `-m` is repeated without, as a bare-metal linker may not know Linux's."""
    answer = _probe(choice, linker, compiler, names_cpu=CHOICES[choice].arch is None)
    if answer.value is None and not answer.is_unsound and compiler.arch.other_emulations:
        return _probe(choice, linker, compiler, names_cpu=False)
    return answer


def _probe(choice: str, linker: Linker, compiler: Compiler, names_cpu: bool) -> Answer:
    spec = load_spec(SPECS / "dialect" / f"{choice}.yaml")
    if spec.lto:  # A linker's answer is the same with any compiler that it works with.
        lto = next((each for each in ("gcc", "clang") if _has_lto(each, linker, compiler)), None)
        if lto is None:
            return Answer(None, "the linker takes neither gcc's nor clang's LTO objects")
        spec = spec.model_copy(update={"lto": lto})
    with tempfile.TemporaryDirectory(prefix="linkspec-") as scratch:
        build = prepare(spec, Path(scratch, "probe"), compiler, names_cpu=names_cpu)
        links = make_links(build, linker)
        output, last = list(links.items())[-1]
        if last.finished.stopped:
            return Answer(None, f"the linker {last.finished.stopped}")
        mismatches = {}
        for answer in CHOICES[choice].answers:
            outcome = spec.under(pinned({choice: answer}))
            assert outcome, "a probe has an outcome for every answer"
            mismatches[answer] = first_mismatch(outcome, build, links)
        given = next((answer for answer, why in mismatches.items() if why is None), None)
        if given and not last.was_refused:
            return Answer(given)
        if need := missing_option(spec, build, linker, compiler):
            return Answer(None, f"the linker does not take {need}")
        if why := similar_link_failure(spec, build, output, linker, compiler):
            return Answer(None, f"a simple, valid link of this sort fails too: {why}")
    why = "; ".join(f"not {answer}, as {why}" for answer, why in mismatches.items())
    return Answer(given) if given else Answer(None, why, is_unsound=True)


def _has_lto(lto: str, linker: Linker, compiler: Compiler) -> bool:
    try:
        return takes_lto(lto, linker, compiler)
    except (BuildError, MissingTool):
        return False


class Probes:
    """One linker's dialect answers, each probed when it is first asked for.

    The processes of one run share their answers through the folder `store`."""

    def __init__(
        self,
        linker: Linker,
        compiler: Compiler,
        store: Path | None = None,
        pins: Mapping[str, str] | None = None,
    ) -> None:
        self.linker, self.compiler, self.store = linker, compiler, store
        self.known = {choice: Answer(answer) for choice, answer in (pins or {}).items()}

    def answer(self, choice: str) -> Answer:
        if choice not in self.known:
            self.known[choice] = self._find(choice)
        return self.known[choice]

    def _find(self, choice: str) -> Answer:
        if self.store is None:
            return probe(choice, self.linker, self.compiler)
        name = digest(self.linker.name, self.linker.words, self.compiler.identity, choice)
        with (self.store / f"probe-{name}").open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            if text := file.read():
                return Answer(*json.loads(text))
            answer = probe(choice, self.linker, self.compiler)
            file.write(json.dumps(answer))
            return answer


def format_dialect(answers: Mapping[str, Answer]) -> str:
    entries = []
    for choice, answer in answers.items():
        question, sound, _ = CHOICES[choice]
        state = "UNSOUND" if answer.is_unsound else "unknown"
        comment = f"# {choice} is {state}: {answer.why}"
        line = f"{choice}: {answer.value}" if answer.value else comment
        entries.append(f"# {question} ({' | '.join(sound)})\n{line}\n")
    return "\n".join(entries)


def load_pins(path: Path) -> dict[str, str]:
    """Read a dialect file, as `linkspec probe` prints it and `--dialect` takes it."""
    try:
        document = read_document(path, path.read_bytes())
    except OSError as error:
        raise SpecError(Problem(path, 1, f"cannot read it: {error.strerror}")) from None
    if not isinstance(document.data, dict):
        raise SpecError(Problem(path, 1, "expected a map of `choice: answer`"))
    problems = []
    for choice, answer in document.data.items():
        _, line = document.locate((choice,))
        if choice not in NAMED_CHOICES:
            problems.append(Problem(path, line, unknown("choice", choice, CHOICES)))
        elif answer not in NAMED_CHOICES[choice].answers:
            complaint = unknown("answer", str(answer), NAMED_CHOICES[choice].answers)
            problems.append(Problem(path, line, f"{choice}: {complaint}"))
    if problems:
        raise SpecError(*problems)
    return dict(document.data)
