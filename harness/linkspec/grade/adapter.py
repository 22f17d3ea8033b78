"""Building and calling a submission in the way that its rubric describes."""

import os
import re
import shlex
import shutil
import signal
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from linkspec.grade.exercise import Exercise
from linkspec.grade.format import Rubric
from linkspec.grade.judging import judge_linker
from linkspec.grade.outcome import CaseOutcome, Refusal, Status, excerpt
from linkspec.report.text import abridged
from linkspec.sandbox.confinement import Confinement
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.sandbox.install import Program, install, is_program, likeliest_program
from linkspec.sandbox.limits import BUILD_LIMITS, Limits, Ran
from linkspec.sandbox.linker import ConfinedLinker
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_ARCHIVES = (".zip", ".tar", ".tgz", ".gz", ".xz", ".bz2", ".7z", ".rar")
_COULD_NOT_START = (126, 127)
# How Python, Perl and glibc's loader, and then shells, report something missing.
_LACKS_LIBRARY = re.compile(
    rb"No module named \S+|Can't locate \S+ in @INC|version \S+ not found(?= \(required by)"
    rb"|(?<= )lib\S*\.so\S*: cannot open shared object file"
)
_LACKS_PROGRAM = re.compile(rb": \d+: \S+: not found|: command not found")
# How sh and make report a missing build tool, which is not the student's fault.
_MISSING_TOOL = re.compile(
    r": (make|cmake|cc|gcc|g\+\+|c\+\+|clang|clang\+\+|cargo|rustc|go|javac|ghc|ocamlfind|zig)"
    r": (?:(?:[Cc]ommand )?not found|No such file or directory)$",
    re.MULTILINE,
)
_STDERR_TAIL = 2000
_IGNORED_IN_UPLOADS = ("__MACOSX", ".")
_PARTS_OF_A_PROJECT = re.compile(
    r"(src|lib|bin|build|doc|example|sample|script|test|tool|util|input|venv)s?|[._].*", re.I
)
_GRADESCOPE_UPLOAD = "submission"
_MOST_SEARCHED = 1 << 20


@dataclass(frozen=True)
class AdaptedLinker(Linker):
    """A confined linker that records each of its runs, and may treat an abort as a refusal."""

    confined: ConfinedLinker = field(kw_only=True)
    abort_is_refusal: bool = field(default=False, kw_only=True)
    runs: list[Ran] = field(default_factory=list, kw_only=True)

    def link(self, arguments: Sequence[str], folder: Path) -> Finished:
        self.runs.append(ran := self.confined.link(arguments, folder))
        aborted = ran.signal == signal.SIGABRT.name or ran.status == 128 + signal.SIGABRT
        if self.abort_is_refusal and aborted:
            return Refusal(
                1,
                None,
                ran.stdout,
                ran.stderr,
                account="aborted, which counts as refusing the link",
            )
        return ran


class Installed(NamedTuple):
    program: Program
    final_linker: Program | None
    """GNU ld, for the final link if gcc supplies the start-up code. It reads the student's output,
    so it is confined too."""

    def linkers(self, rubric: Rubric) -> tuple[AdaptedLinker, AdaptedLinker | None]:
        adapter, limits = rubric.adapter, Limits(**dict(rubric.limits))
        call = "LINKER", adapter.arguments
        confined = ConfinedLinker(
            *call, program=self.program, limits=limits, output_name=adapter.output
        )
        own = AdaptedLinker(*call, confined=confined, abort_is_refusal=adapter.abort_is_refusal)
        if self.final_linker is None:
            return own, None
        gnu = ConfinedLinker("GNU ld", (), program=self.final_linker)
        return own, AdaptedLinker(gnu.name, (), confined=gnu, runs=own.runs)


def install_submission(
    rubric: Rubric, confinement: Confinement, path: Path, gnu: Linker
) -> Installed:
    """Build and install a submission as its rubric says.

    Raises Rejected, which is the student's fault, or ConfinementError, which is not."""
    build = rubric.build
    if path.suffix in _ARCHIVES and path.is_file() and not build.command:
        raise ConfinementError("it is an archive, which must be unpacked first")
    if doubt := looks_like_a_class(rubric, path):
        raise ConfinementError(doubt)
    path = _unwrapped(rubric, path)
    command = build.command or ("make" if _has_any(path, _MAKEFILES) else "")
    limits = replace(BUILD_LIMITS, seconds=build.seconds, memory_mb=build.memory_mb)
    try:
        program = install(
            confinement,
            path,
            entry=build.linker,
            build=command,
            helpers=rubric.helpers,
            build_limits=limits,
        )
    except Rejected as rejected:
        if (tool := _MISSING_TOOL.search(rejected.log)) and not shutil.which(tool[1]):
            reason = f"its build needs {tool[1]}, which is not installed"
            raise ConfinementError(reason, rejected.log) from None
        raise
    if rubric.startup == "given":
        return Installed(program, None)
    return Installed(program, install(confinement, Path(gnu.words[0]), trusted=True))


def looks_like_a_class(rubric: Rubric, path: Path) -> str:
    """Return a complaint if a folder seems to hold several submissions, and otherwise "".

    Its only program would be just one student's, so that mark must not be given to the whole."""
    names = (*_MAKEFILES, *rubric.build.linker)
    if rubric.build.command or path.name == _GRADESCOPE_UPLOAD:
        return ""
    try:
        folder = _unwrapped(rubric, path)
        if _has_any(folder, names) or not (program := _only_program(folder)):
            return ""
        with program.open("rb") as file:
            words = set(re.findall(r"[\w-]+", os.fsdecode(file.read(_MOST_SEARCHED))))
        # A folder that the program names, as in an import, is a part of the same submission.
        others = [
            f"{inner.name}/"
            for inner in sorted(folder.iterdir())
            if inner.is_dir() and inner.name not in words
            if not _PARTS_OF_A_PROJECT.fullmatch(inner.name)
            if _has_any(inner, names) or _only_program(inner)
        ]
    except OSError:  # It is a file, or installing it will report the error.
        return ""
    if not others:
        return ""
    return (
        f"it seems to hold several submissions: {abridged([program.name, *others])}. "
        f"Did you mean {shlex.quote(os.path.relpath(folder))}/*? If it is one submission, "
        f"name {program.name} in the rubric's `build.linker`"
    )


def _has_any(folder: Path, names: Sequence[str]) -> bool:
    return any(os.path.isfile(folder / name) for name in names)


def _only_program(folder: Path) -> Path | None:
    """Symbolic links are left out, since they may lead out of the submission."""
    files = (path for path in folder.iterdir() if not path.is_symlink())
    return likeliest_program([path for path in files if is_program(path)])


def _unwrapped(rubric: Rubric, path: Path) -> Path:
    """Enter the single top folder that an unpacked upload often has, unless the rubric gives its
    own way to build or find the program."""
    build = rubric.build
    if build.command or build.linker != type(build)().linker or not path.is_dir():
        return path
    inside = [inner for inner in path.iterdir() if not inner.name.startswith(_IGNORED_IN_UPLOADS)]
    is_wrapper = len(inside) == 1 and not inside[0].is_symlink() and inside[0].is_dir()
    return inside[0] if is_wrapper else path


def try_case(
    rubric: Rubric, installed: Installed, exercise: Exercise, scratch: Path
) -> CaseOutcome:
    linker, final_linker = installed.linkers(rubric)
    outcome = judge_linker(exercise, linker, scratch, final_linker)
    runs = linker.runs
    if reason := machine_fault(runs):
        return CaseOutcome(Status.UNGRADED, reason=reason, stalled=True)
    failed = [ran for ran in runs if ran.status != 0]
    libraries = (_LACKS_LIBRARY.search(ran.stderr[-_STDERR_TAIL:]) for ran in failed)
    return replace(
        outcome,
        hung=any(ran.limit in ("time", "idle") for ran in runs),
        stalled=any(ran.limit == "idle" for ran in runs),
        lacked=any(map(_lacked_something, failed)),
        lacked_library=next((excerpt(found[0]) for found in libraries if found), ""),
        cpu_seconds=sum(ran.cpu_seconds for ran in runs),
    )


def machine_fault(runs: Sequence[Ran]) -> str:
    """Return how the machine spoiled one of these runs, or "" if it spoiled none."""
    return next((f"it {ran.machine_fault}" for ran in runs if ran.machine_fault), "")


def _lacked_something(ran: Ran) -> bool:
    """Whether a run failed because a program, a library or a module was missing."""
    never_began = bool(ran.stopped and not ran.limit) or ran.status in _COULD_NOT_START
    words = ran.stderr[-_STDERR_TAIL:]
    return never_began or bool(_LACKS_LIBRARY.search(words) or _LACKS_PROGRAM.search(words))
