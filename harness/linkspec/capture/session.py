"""From a build, or from the arguments of a link that was made before, to one result a link."""

import gc
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.read import load_lief
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.options.parse import parse_command
from linkspec.backends.auditor import Request
from linkspec.capture.build import run_build
from linkspec.capture.snapshot import CaptureError, Snapshot, read_snapshots
from linkspec.judge.captured import CapturedLink, judge_captured
from linkspec.report.result import LinkerRecord, Result, record_linker
from linkspec.results import Judgement
from linkspec.suite.workers import Lost, Workers
from linkspec.toolchain.compiler import Compiler, find_compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.identity import ask_version
from linkspec.toolchain.linker import Linker, ModelLinker
from linkspec.toolchain.room import require_room

UNKNOWN_LINKER = "(existing)"
_CONTROL_SECONDS = 300  # A control link may repeat the whole of a large link.


class Session:
    def __init__(self, linker: Linker | None, cc: str, scratch: Path) -> None:
        self.linker, self.scratch = linker, scratch
        self._compiler = cache(partial(_probe_compiler, cc))
        self._answer = cache(self._probe)
        self._linkers: dict[str, Linker] = {}

    def watch(self, command: Sequence[str]) -> tuple[int, list[CapturedLink]]:
        """Run the build. Returns how it ended, and its links."""
        words = self.linker.words if self.linker else None
        if isinstance(self.linker, ModelLinker):
            words = (sys.executable, "-P", "-c", "from linkmodel.ld import main; main()")
        status = run_build(command, self.scratch, words)
        require_room(self.scratch)  # Or a link may have gone unrecorded.
        links = []
        count: Counter[str] = Counter()
        for snapshot in filter(_is_link, read_snapshots(self.scratch)):
            name = _shown(Path(snapshot.directory, snapshot.output_name))
            count[name] += 1
            links.append(self._captured(f"{name}#{count[name]}".removesuffix("#1"), snapshot))
        return status, links

    def _captured(self, name: str, snapshot: Snapshot) -> CapturedLink:
        linker = self.linker or self._linker_of(snapshot.linker)
        return CapturedLink(
            name,
            Request(snapshot.arguments, Path(snapshot.directory), snapshot.read),
            snapshot.finished,
            snapshot.read_output,
            linker,
            partial(self._answer, linker),
            snapshot.obstacle,
        )

    def _linker_of(self, words: tuple[str, ...]) -> Linker:
        """It goes by its base name, unless another of the build's linkers has that."""
        name = os.path.basename(words[0])
        linker = self._linkers.setdefault(name, Linker(name, words, _CONTROL_SECONDS))
        return linker if linker.words == words else Linker(words[0], words, _CONTROL_SECONDS)

    def existing(self, arguments: Sequence[str]) -> CapturedLink:
        here = Path.cwd()
        try:
            command = parse_command(arguments, here)
            if not command.inputs:
                raise CaptureError("there are no input files among the arguments")
            data = command.file(command.output_path)
        except LinkFailed as failure:
            raise CaptureError(str(failure)) from None
        name, request = _shown(here / command.output_path), Request(arguments, here, read_from_disk)
        answers = partial(self._answer, self.linker)
        return CapturedLink(name, request, None, lambda: data, self.linker, answers)

    def _probe(self, linker: Linker | None, arch: Arch, choice: str) -> str | None:
        if linker is None or (compiler := self._compiler(arch)) is None:
            return None
        from linkspec.judge.probe import Probes  # With it come the spec format and Unicorn.

        with suppress(BuildError, MissingTool):
            return Probes(linker, compiler, self.scratch).answer(choice).value
        return None


def judge_all(
    links: Sequence[CapturedLink], jobs: int, seconds: float
) -> Iterator[tuple[int, Result]]:
    """Each link's position with its result, as they finish."""

    def judge(number: int) -> Result:
        link = links[number]
        gc.collect()  # An audit keeps nearly all that it makes, so only the last one left garbage.
        gc.disable()
        judgement = judge_captured(link)
        if link.finished and (judgement.findings or link.finished.status):
            _require_room_for(link.request)
        return _result(link, judgement, judgement.arch)

    has_cxx = any("c++" in word for link in links for word in link.request.arguments)
    if has_cxx and min(jobs, len(links)) > 1:
        load_lief()  # Once, not in each worker.
    with Workers(judge, jobs, seconds) as workers:
        for number, value in workers.map(range(len(links))):
            if isinstance(value, Lost):
                value = _result(links[number], value.judgement, "")
            yield number, value


def _result(link: CapturedLink, judgement: Judgement, arch: str) -> Result:
    (arguments, directory, _), linker = link.request, link.linker
    name = linker.name if linker else UNKNOWN_LINKER
    command = tuple(linker.command(arguments) if linker else ["ld", *arguments])
    return Result.of(judgement, link.id, name, arch, command=command, directory=str(directory))


def record_linkers(links: Sequence[CapturedLink], results: list[Result]) -> dict[str, LinkerRecord]:
    linkers = {link.linker.name: link.linker for link in links if link.linker}
    return {name: record_linker(each, ask_version(each), results) for name, each in linkers.items()}


def _require_room_for(request: Request) -> None:
    """What the linker said is not known, so its output is taken to be as large as its inputs."""
    output, size = request.directory / "a.out", 0
    with suppress(LinkFailed, Unsupported):
        command = parse_command(*request)
        output = request.directory / command.output_path
        size = sum(len(command.find(i.name) or b"") for i in command.inputs if not i.is_library)
    if output.is_file() or not output.exists():  # /dev/null needs no room.
        require_room(next(folder for folder in output.parents if folder.exists()), size)


def _is_link(snapshot: Snapshot) -> bool:
    """A call such as `ld --version` is not a link."""
    try:
        command = parse_command(snapshot.arguments, Path(snapshot.directory), snapshot.read)
    except (LinkFailed, Unsupported):
        return True
    return command.query not in ("version", "help") and bool(command.inputs or snapshot.output)


def _probe_compiler(cc: str, arch: Arch) -> Compiler | None:
    """Probes are compiled. Without a compiler every choice is unknown, and any sound one passes."""
    try:
        return find_compiler(cc, arch)
    except (BuildError, MissingTool):
        return None


def _shown(path: Path) -> str:
    full = Path(os.path.normpath(path))
    return str(full.relative_to(Path.cwd()) if full.is_relative_to(Path.cwd()) else full)
