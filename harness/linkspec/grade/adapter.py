"""Building and calling a submission in the way that its rubric describes."""

import os
import re
import shutil
import signal
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from linkspec.grade.exercise import Exercise, judge_linker
from linkspec.grade.format import Rubric
from linkspec.grade.outcome import Call, CaseOutcome, Status, excerpt
from linkspec.sandbox.confinement import Confinement
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.sandbox.install import Program, install
from linkspec.sandbox.limits import BUILD_LIMITS, Limits, Ran
from linkspec.sandbox.linker import ConfinedLinker

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_ARCHIVES = (".zip", ".tar", ".tgz", ".gz", ".xz", ".bz2", ".7z", ".rar")
_COULD_NOT_START = (126, 127)
# How Python, Perl, glibc's loader and shells report something missing.
_LACKS = re.compile(
    rb"ModuleNotFoundError|ImportError|Can't locate \S+ in @INC|' not found \(required by"
    rb"|: \d+: \S+: not found|: command not found"
)
# How sh and make report a missing build tool, which is not the student's fault.
_MISSING_TOOL = re.compile(
    r": (make|cmake|cc|gcc|g\+\+|c\+\+|clang|clang\+\+|cargo|rustc|go|javac|ghc|ocamlfind|zig)"
    r": (?:(?:[Cc]ommand )?not found|No such file or directory)$",
    re.MULTILINE,
)
_LAST_WORDS = 2000
_UPLOAD_LITTER = ("__MACOSX", ".")


@dataclass(frozen=True)
class _Adapted(ConfinedLinker):
    abort_is_refusal: bool = field(default=False, kw_only=True)
    commands: list[list[str]] = field(default_factory=list, kw_only=True)
    runs: list[Ran] = field(default_factory=list, kw_only=True)

    def command(self, arguments: Sequence[str]) -> list[str]:
        self.commands.append(super().command(arguments))
        return self.commands[-1]

    def link(self, arguments: Sequence[str], folder: Path) -> Ran:
        self.runs.append(ran := super().link(arguments, folder))
        aborted = ran.signal == signal.SIGABRT.name or ran.status == 128 + signal.SIGABRT
        return replace(ran, status=1, signal=None) if self.abort_is_refusal and aborted else ran


def install_submission(rubric: Rubric, confinement: Confinement, path: Path) -> Program:
    """Raises Rejected, which is the student's fault, or ConfinementError, which is not."""
    build = rubric.build
    if path.suffix in _ARCHIVES and path.is_file() and not build.command:
        raise ConfinementError("it is an archive, which must be unpacked first")
    if not build.command and build.linker == type(build)().linker:
        path = _unwrapped(path)
    has_makefile = any(os.path.isfile(path / name) for name in _MAKEFILES)
    command = build.command or ("make" if has_makefile else "")
    limits = replace(BUILD_LIMITS, seconds=build.seconds, memory_mb=build.memory_mb)
    try:
        return install(
            confinement,
            path,
            entry=build.linker,
            build=command,
            helpers=rubric.helpers,
            build_limits=limits,
        )
    except Rejected as rejected:
        if (tool := _MISSING_TOOL.search(rejected.log)) and not shutil.which(tool[1]):
            raise ConfinementError(f"its build needs {tool[1]}, which is not installed") from None
        raise


def _unwrapped(path: Path) -> Path:
    """An unpacked upload often has all of its files in one more folder."""
    if not path.is_dir():
        return path
    inside = [inner for inner in path.iterdir() if not inner.name.startswith(_UPLOAD_LITTER)]
    is_wrapper = len(inside) == 1 and not inside[0].is_symlink() and inside[0].is_dir()
    return inside[0] if is_wrapper else path


def try_case(rubric: Rubric, program: Program, exercise: Exercise, scratch: Path) -> CaseOutcome:
    linker = _Adapted(
        "submission",
        rubric.adapter.arguments,
        program=program,
        limits=Limits(**dict(rubric.limits)),
        lands=rubric.adapter.output,
        abort_is_refusal=rubric.adapter.abort_is_refusal,
    )
    outcome = judge_linker(exercise, linker, scratch)
    runs = linker.runs
    calls = tuple(
        Call(tuple(words), ran.ending, excerpt(ran.stderr + ran.stdout))
        for words, ran in zip(linker.commands, runs, strict=True)
    )
    return replace(
        outcome,
        calls=() if outcome.status is Status.PASS else calls,
        hung=any(ran.limit in ("time", "idle") for ran in runs),
        lacked=outcome.status is not Status.PASS and any(map(_lacked_something, runs)),
        cpu_seconds=sum(ran.cpu_seconds for ran in runs),
    )


def _lacked_something(ran: Ran) -> bool:
    never_began = bool(ran.stopped and not ran.limit) or ran.status in _COULD_NOT_START
    return never_began or bool(_LACKS.search(ran.stderr[-_LAST_WORDS:]))
