"""One run of `linkspec audit`: it watches a build, or takes an existing link, and judges each
link."""

import gc
import os
import shutil
import sys
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.options.parse import parse_command
from linkspec.backends.auditor import Request
from linkspec.capture.builds_linker import BuildsLinker
from linkspec.capture.selection import Selection, name_of_output
from linkspec.capture.snapshot import CaptureError, Snapshot, take_snapshots
from linkspec.judge.captured import CapturedLink, judge_captured
from linkspec.report.result import LinkerRecord, Result, record_linker
from linkspec.results import Judgement
from linkspec.suite.workers import Lost, Workers
from linkspec.toolchain.compiler import Compiler, find_compiler
from linkspec.toolchain.disk_space import require_disk_space
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.identity import ask_version
from linkspec.toolchain.linker import Linker, ModelLinker

UNKNOWN_LINKER = "(existing)"
_CONTROL_SECONDS = 300  # A control link may repeat the whole of a large link.
_SECONDS_BETWEEN_LOOKS = 0.1


class SeenLink(NamedTuple):
    """A link of the build, as it is sent to a worker."""

    name: str
    snapshot: Snapshot
    linker: Linker


class Progress(NamedTuple):
    results: Sequence[Result]
    """The results so far, in the order in which their audits ended."""
    seen: int
    is_building: bool


class Session:
    def __init__(
        self,
        linker: Linker | None,
        cc: str,
        scratch: Path,
        jobs: int,
        seconds: float,
        selection: Selection,
    ) -> None:
        self.linker, self.scratch, self.jobs, self.seconds = linker, scratch, jobs, seconds
        self.selection = selection
        self.outputs: dict[str, str] = {}
        """The name of each selected link's output, by the id of its result."""
        self.left_out: list[str] = []
        self.faulty: dict[str, CapturedLink] = {}
        """The links that have findings, by the id of their result."""
        self.results: list[Result] = []
        """The results in the order in which the links began. It is set when all audits are done."""
        self.ending = 0
        """The build's exit status, or the negated number of the signal that killed it."""
        self._compiler = cache(partial(_probe_compiler, cc))
        self._answer = cache(self._probe)
        self.linkers: dict[str, Linker] = {linker.name: linker} if linker else {}
        self._links_of: Counter[str] = Counter()

    def watch(self, command: Sequence[str], intercepts: bool) -> Generator[Progress, None, None]:
        """Run the build, and audit each link as soon as it is made and a worker is free."""
        # Imported late, because `--existing` does not need it.
        from linkspec.capture.build import start_build

        words = self.linker.words if self.linker else None
        if isinstance(self.linker, ModelLinker):
            words = (sys.executable, "-P", "-c", "from linkmodel.ld import main; main()")
        waiting: deque[SeenLink] = deque()
        results: list[Result] = []
        began: dict[str, int] = {}
        with (
            start_build(command, self.scratch, words, intercepts) as build,
            Workers(self._audit, self.jobs, self.seconds) as workers,
        ):
            is_building = True
            while is_building or waiting or workers.is_busy:
                if is_building:
                    is_building = not build.has_ended()
                    if not is_building:
                        # On a full disk, a link may have gone unrecorded.
                        require_disk_space(self.scratch)
                    new = list(self._new_links(is_last_look=not is_building))
                    began |= {seen.name: seen.snapshot.started for seen in new}
                    waiting += new
                while waiting and workers.has_room:
                    workers.submit(waiting.popleft())
                yield Progress(results, len(began), is_building)
                if is_building or workers.is_busy:
                    patience = (_SECONDS_BETWEEN_LOOKS, build.pipe) if is_building else ()
                    for seen, value in workers.finished(*patience):
                        results.append(self._settle(self._captured(seen), value))
            yield Progress(results, len(began), False)
        self.ending, self.results = build.status or 0, sorted(results, key=lambda r: began[r.id])

    def _new_links(self, is_last_look: bool) -> Iterator[SeenLink]:
        for snapshot in filter(_is_link, take_snapshots(self.scratch, is_last_look)):
            if name := self._select(Path(snapshot.directory, snapshot.output_name)):
                yield SeenLink(name, snapshot, self.linker or self._linker_of(snapshot))

    def _select(self, path: Path) -> str | None:
        """Give a link the id of its result. Return None if the selection leaves it out."""
        output = name_of_output(path)
        if not self.selection.has(output):
            self.left_out.append(output)
            return None
        name = output
        while name in self.outputs:  # An output may itself be called `app#2`.
            self._links_of[output] += 1
            name = f"{output}#{self._links_of[output] + 1}"
        self.outputs[name] = output
        return name

    def _settle(self, link: CapturedLink, value: Result | Lost) -> Result:
        if isinstance(value, Lost):
            return _result(link, value.judgement, "")
        if value.findings:
            self.faulty[link.id] = link
        return value

    def _audit(self, seen: SeenLink) -> Result:
        return _judge(self._captured(seen))

    def _captured(self, seen: SeenLink) -> CapturedLink:
        name, snapshot, linker = seen
        arguments = snapshot.arguments
        if snapshot.is_output_from_script:  # With -o, a repeat of the link can write elsewhere.
            arguments = ("-o", snapshot.output_name, *arguments)
        return CapturedLink(
            name,
            Request(arguments, Path(snapshot.directory), snapshot.read),
            snapshot.finished,
            snapshot.read_output,
            linker,
            partial(self._answer, linker),
            snapshot.obstacle,
            library_path=snapshot.library_path,
            lto_prefix=snapshot.lto_prefix,
            is_output_impossible=snapshot.is_output_impossible,
            is_output_from_script=snapshot.is_output_from_script,
        )

    def _linker_of(self, snapshot: Snapshot) -> Linker:
        """Return a link's linker. It is named by its base name, unless another linker has that
        name."""
        words, program = snapshot.linker, snapshot.program
        for name in (os.path.basename(words[0]), words[0], f"{words[0]} ({program})"):
            linker = BuildsLinker(name, words, _CONTROL_SECONDS, program)
            if self.linkers.setdefault(name, linker) == linker:
                break
        return linker

    def existing(self, arguments: Sequence[str]) -> Generator[Progress, None, None]:
        """Audit the output of a link that was made before."""
        here, first = Path.cwd(), arguments[0]
        if shutil.which(first) and not os.path.lexists(first):
            raise CaptureError(f"--existing takes only the linker's arguments; leave out `{first}`")
        try:
            command = parse_command(arguments, here)
            if not command.inputs:
                raise CaptureError("there are no input files among the arguments")
            if not os.path.lexists(command.output_path):
                advice = "link it first, or name the output with -o"
                raise CaptureError(f"cannot find {command.output_path}; {advice}")
            data = command.file(command.output_path)
        except (LinkFailed, Unsupported) as failure:
            raise CaptureError(str(failure)) from None
        if name := self._select(here / command.output_path):
            link = CapturedLink(
                *(name, Request(arguments, here, read_from_disk), None, lambda: data),
                *(self.linker, partial(self._answer, self.linker)),
                library_path=os.environ.get("LD_LIBRARY_PATH", ""),
            )
            with Workers[str, Result](lambda _: _judge(link), 1, self.seconds) as worker:
                self.results = [self._settle(link, value) for _, value in worker.map([name])]
        yield Progress(self.results, 1, False)

    def linker_records(self) -> dict[str, LinkerRecord]:
        used = {result.linker for result in self.results}
        linkers = {name: each for name, each in self.linkers.items() if name in used}
        return {
            n: record_linker(each, ask_version(each), self.results) for n, each in linkers.items()
        }

    def _probe(self, linker: Linker | None, arch: Arch, choice: str) -> str | None:
        if linker is None or (compiler := self._compiler(arch)) is None:
            return None
        # Imported late, because it pulls in the spec format and Unicorn.
        from linkspec.judge.probe import Probes

        with suppress(BuildError, MissingTool):
            return Probes(linker, compiler, self.scratch).answer(choice).value
        return None


def _judge(link: CapturedLink) -> Result:
    gc.collect()  # An audit frees almost nothing until it ends, so collect only between audits.
    gc.disable()
    judgement = judge_captured(link)
    if link.finished and (judgement.findings or link.finished.status):
        _require_disk_space_for(link.request)
    return _result(link, judgement, judgement.arch)


def _result(link: CapturedLink, judgement: Judgement, arch: str) -> Result:
    (arguments, directory, _), linker = link.request, link.linker
    name = linker.name if linker else UNKNOWN_LINKER
    command = tuple(linker.command(arguments) if linker else ["ld", *arguments])
    return Result.of(judgement, link.id, name, arch, command=command, directory=str(directory))


def _require_disk_space_for(request: Request) -> None:
    """Raise OSError if the disk may have been full during a link.

    The linker's messages were not captured, so its output is assumed to be as large as its
    inputs."""
    output, size = request.directory / "a.out", 0
    with suppress(LinkFailed, Unsupported):
        command = parse_command(*request)
        output = request.directory / command.output_path
        size = sum(len(command.find(i.name) or b"") for i in command.inputs if not i.is_library)
    if output.is_file() or not output.exists():  # /dev/null needs no room.
        require_disk_space(next(folder for folder in output.parents if folder.exists()), size)


def _is_link(snapshot: Snapshot) -> bool:
    """Whether the call is a link. One such as `ld --version` is not."""
    try:
        command = parse_command(snapshot.arguments, Path(snapshot.directory), snapshot.read)
    except (LinkFailed, Unsupported):
        return True
    return command.query not in ("version", "help") and bool(command.inputs or snapshot.output)


def _probe_compiler(cc: str, arch: Arch) -> Compiler | None:
    """Find a compiler for the probes. Without one the dialect is unknown, and any valid one
    passes."""
    try:
        return find_compiler(cc, arch)
    except (BuildError, MissingTool):
        return None
