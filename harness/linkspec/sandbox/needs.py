"""Works out which files a submission can see, and a digest of them.

A stored outcome is valid only while that digest is unchanged.
"""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from linkspec.sandbox import interpreters, policy
from linkspec.sandbox.confinement import Confinement
from linkspec.sandbox.view import View
from linkspec.toolchain.store import digest


@dataclass(frozen=True)
class Needs:
    """What a submission needs. With the rubric's helpers, this decides what it can see."""

    interpreters: tuple[str, ...] = ()
    """The interpreters that its scripts ask for. The first one runs the submission."""
    is_built: bool = False
    system_program: str = ""
    """The submission's path, if it is a trusted program that runs where it is installed."""
    is_32_bit: bool = False
    """Whether it contains an i386 program, and so sees the 32-bit libraries of an x86-64 host."""


def chosen_interpreters(
    confinement: Confinement, needs: Needs, helpers: Sequence[str]
) -> list[Path]:
    def choose(asked: str) -> Path:
        found = {os.path.basename(helper): policy.find_helper(helper) for helper in helpers}
        return interpreters.choose_interpreter(asked, found)

    return [
        confinement.once(("interpreter", asked, *helpers), partial(choose, asked))
        for asked in needs.interpreters
    ]


def link_view(confinement: Confinement, needs: Needs, helpers: Sequence[str]) -> View:
    """Return what a submission sees while it links, in addition to the base view."""
    if needs.system_program:
        program = Path(needs.system_program)
        return confinement.once(("trusted", str(program)), partial(policy.trusted_view, program))
    parts: list[tuple[object, Callable[[], View]]] = []
    for path in dict.fromkeys(chosen_interpreters(confinement, needs, helpers)):
        parts.append((("script", str(path)), partial(interpreters.interpreter_view, path)))
    if helpers:
        parts.append((("helpers", *helpers), partial(policy.helpers_view, helpers)))
    if needs.is_32_bit:
        parts.append((("i386", *helpers), partial(policy.i386_view, helpers)))
    return sum((confinement.once(key, make) for key, make in parts), View())


def build_view(confinement: Confinement, helpers: Sequence[str]) -> View:
    """Return what a submission sees while it is built, in addition to the base view."""
    return confinement.once(("build", *helpers), partial(policy.build_view, helpers))


def visible_digest(confinement: Confinement, needs: Needs, helpers: Sequence[str]) -> str:
    """Return a digest of all that a submission can see while it links or is built.

    Nothing is installed. Raises ConfinementError or Rejected where `install` would."""
    views = [link_view(confinement, needs, helpers)]
    if needs.is_built:
        views.append(build_view(confinement, helpers))
    chosen = [str(path) for path in chosen_interpreters(confinement, needs, helpers)]
    return digest(
        chosen,
        [
            confinement.once(("digest", view.key), partial(_view_digest, confinement, view))
            for view in views
        ],
    )


def _view_digest(confinement: Confinement, extra: View) -> str:
    view = confinement.whole_view(extra)
    folders = [str(folder) for folder in view.folders]
    # A folder within another is left to its own walk.
    left_out = sorted({*folders, *map(str, view.holes)})
    contents = []
    for folder in folders:
        skipped = [path for path in left_out if path.startswith(os.path.join(folder, ""))]
        walk = partial(_folder_digest, folder, frozenset(skipped))
        contents.append(confinement.once(("folder", folder, skipped), walk))
    names = sorted({(str(path), os.path.realpath(path)) for path in view.paths})
    files = [_file_stamp(str(file), file.stat()) for file in view.files]
    return digest(names, files, contents, [*map(str, view.search)], view.variables)


def _folder_digest(folder: str, skipped: frozenset[str]) -> str:
    return hashlib.sha256(os.fsencode("\0".join(sorted(_stamps(folder, skipped))))).hexdigest()


def _stamps(top: str, skipped: frozenset[str]) -> Iterator[str]:
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        try:
            status = os.stat(folder)
            # A folder's times are left out, since they change with the entries that are skipped.
            yield f"{folder} {status.st_mode} {status.st_uid} {status.st_gid}"
            entries = list(os.scandir(folder))
        except OSError:
            continue  # A submission cannot list it either.
        for entry in entries:
            if entry.name == "__pycache__" or entry.path in skipped:
                continue
            try:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                else:
                    yield _file_stamp(entry.path, entry.stat(follow_symlinks=False))
            except OSError:
                yield entry.path


def _file_stamp(path: str, status: os.stat_result) -> str:
    return f"{path} {status.st_mode} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
