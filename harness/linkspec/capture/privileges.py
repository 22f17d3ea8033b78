"""Detects programs, such as sudo, that would lose their privileges if they were intercepted.

Without CAP_SYS_ADMIN, the kernel allows a seccomp filter only on processes that can never gain
privileges. That cannot be undone, and running such a program outside the filter would also free it
from any sandbox that the build has set up. So a build that visibly calls one is not intercepted. If
one starts in any other build, the user is warned.
"""

import os
import re
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from linkspec.capture.intercept import Process, needs_no_new_privileges

_DENIED = "unprivileged"
"""A file in the audit's folder. It lists the programs that lost their privileges, each followed by
a NUL."""
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_LARGEST_SCRIPT = 1 << 20
_COMMENT = re.compile(r"(?:^|\s)#.*")
_CALLED = re.compile(
    r"""(?: ^ | [;&|({`=] | \b(?:if|then|else|do|exec|time)\s )  # A command or a value starts.
    [ \t"'@+!-]*+  # Quotes, and make's prefixes.
    ([\w./][\w./+-]*+)
    (?! [ \t]*[:=(] )  # That would be a target, a variable or a function.""",
    re.MULTILINE | re.VERBOSE,
)


@cache
def loses_privileges(program: str) -> bool:
    """Whether the program would gain privileges if it were not intercepted."""
    with suppress(OSError):
        status = os.stat(program)
        gains_user = status.st_mode & stat.S_ISUID and status.st_uid != os.geteuid()
        gains_group = status.st_mode & stat.S_ISGID and status.st_gid != os.getegid()
        if gains_user or (os.geteuid() and (gains_group or _has_capabilities(program))):
            is_denied_anyway = Process(os.getpid()).status("NoNewPrivs") == "1"
            is_honoured = not (is_denied_anyway or os.statvfs(program).f_flag & os.ST_NOSUID)
            return is_honoured and needs_no_new_privileges()
    return False


def _has_capabilities(program: str) -> bool:
    return "security.capability" in os.listxattr(program)


def privileged_call(command: Sequence[str]) -> tuple[str, str] | None:
    """Search the command, its scripts and its makefiles for a call of such a program.

    Return the first such program, and the place that calls it."""
    seen = set()
    for place, text in _texts(command) if needs_no_new_privileges() else ():
        for word in _CALLED.findall(_COMMENT.sub("", text)):
            if word not in seen and (program := shutil.which(word)) and loses_privileges(program):
                return program, place
            seen.add(word)
    return None


def _texts(command: Sequence[str]) -> Iterator[tuple[str, str]]:
    yield "the command", "\n".join(command)
    words = re.findall(r"[\w./+-]+", " ".join(command))
    names = list(words)
    if any(os.path.basename(word) in ("make", "gmake") for word in words):
        names += (os.path.join(folder, name) for folder in ("", *words) for name in _MAKEFILES)
    for name in filter(os.path.isfile, dict.fromkeys(names)):
        with suppress(OSError), open(name, "rb") as file:
            head = file.read(2)
            if head == b"#!" or name.endswith((*_MAKEFILES, ".mk", ".sh")):
                yield name, os.fsdecode(head + file.read(_LARGEST_SCRIPT))


def note_if_denied(folder: Path, program: str) -> None:
    if loses_privileges(program):
        with (folder / _DENIED).open("ab") as file:
            file.write(os.fsencode(program) + b"\0")


def denied_privileges(folder: Path) -> list[str]:
    """List the programs that have run in the build without their privileges."""
    with suppress(FileNotFoundError):
        return sorted(set(os.fsdecode((folder / _DENIED).read_bytes()).split("\0")[:-1]))
    return []
