"""Makes a spec's links in order, and copes with a linker that damages its folder."""

import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from signal import SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSEGV, SIGTRAP

from linkspec.toolchain.build import Build
from linkspec.toolchain.files import LARGEST_OUTPUT, read_regular_file
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished
from linkspec.toolchain.steps import Step, make_archive

_CRASHES = (SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV)


@dataclass(frozen=True)
class Link:
    step: Step
    finished: Finished
    output: bytes | None
    """The output's bytes. None unless the link succeeded and wrote a regular file within the size
    limit."""
    damaged: tuple[str, ...]
    """The inputs that the linker changed. They have since been restored."""

    @property
    def was_refused(self) -> bool:
        return bool(self.finished.status)


def make_links(
    build: Build, linker: Linker, archive: Callable[[Step, Path], None] = make_archive
) -> dict[str, Link]:
    """Make the links, up to the first that gives no output. Return them by output name."""
    links = {}
    names = {*build.own_files, *(compilation.object for compilation in build.compilations)}
    for step in build.steps:
        if step.is_archive:
            archive(step, build.folder)
            continue
        _remove(build.folder / step.output)
        before = _contents(build.folder, names)
        finished = _through_wrapper(linker.link(step.arguments, build.folder))
        after = _contents(build.folder, before)
        damaged = tuple(sorted(name for name in before if before[name] != after.get(name)))
        for name in damaged:
            _remove(build.folder / name)
            (build.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (build.folder / name).write_bytes(before[name])
        output = read_regular_file(build.folder / step.output) if finished.status == 0 else None
        if finished.status == 0 and output is None and _is_too_large(build.folder / step.output):
            stopped = f"wrote a file of more than {LARGEST_OUTPUT >> 20} MiB"
            finished = replace(finished, status=None, stopped=stopped)
        links[step.output] = Link(step, finished, output, damaged)
        if output is None:
            break
    return links


def _is_too_large(path: Path) -> bool:
    return os.path.lexists(path) and path.lstat().st_size > LARGEST_OUTPUT


def _through_wrapper(finished: Finished) -> Finished:
    """Recognise a crash behind a shell script, which reports it as 128 plus the signal."""
    crash = next((crash for crash in _CRASHES if finished.status == 128 + crash), None)
    return replace(finished, status=None, signal=crash.name) if crash else finished


def _contents(folder: Path, names: Iterable[str]) -> dict[str, bytes]:
    files = ((name, read_regular_file(f"{folder}/{name}")) for name in names)
    return {name: data for name, data in files if data is not None}


def _remove(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
