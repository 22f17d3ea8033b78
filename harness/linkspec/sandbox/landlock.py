"""Translates a view into Landlock rules, which supervisor_landlock.h applies, and lists their
gaps."""

import ctypes
from collections.abc import Iterator
from pathlib import Path

from linkspec.sandbox.bubblewrap import DEVICES
from linkspec.sandbox.view import View

_CREATE_RULESET, _ASK_VERSION = 444, 1
_OWN_PROCESS = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo")


def grants(view: View) -> tuple[str, ...]:
    holes = set(view.holes)
    above_holes = {parent for hole in holes for parent in hole.parents}

    def around_holes(path: Path) -> Iterator[str]:
        """A rule can only allow, so allow a folder with a hidden path in it entry by entry."""
        if path in above_holes:
            yield f"l{path}"
            for entry in sorted(path.iterdir()):
                yield from around_holes(entry)
        elif path not in holes and not path.is_symlink():
            yield f"r{path}"

    return (
        *(f"w{device}" for device in DEVICES),
        *(f"r{path}" for path in (*_OWN_PROCESS, *view.files)),
        *(grant for folder in view.folders for grant in around_holes(folder)),
    )


def gaps(own_user: bool) -> tuple[str, ...]:
    """List what Landlock does not prevent.

    `own_user` says whether a submission runs under a user id of its own, which owns no files."""
    version = ctypes.CDLL(None).syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
    always = (
        "A submission can learn whether a path exists, and its size, though not read it.",
        "A build can read the system's linkers; a copy is noticed unless it is disguised.",
        "The disk limit is measured, not enforced, and misses files deleted while still open.",
    )
    if own_user:
        return always
    as_you = (
        "A build can change the modes and times of compilers that you own.",
        "Many processes in one submission can briefly keep another from starting one.",
    )
    signals = "A submission can signal your other processes, as this Linux is older than 6.12."
    return (*always, *as_you, *([signals] if version < 6 else []))
