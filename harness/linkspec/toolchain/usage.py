"""Which of a spec's files each step uses, before any of them is built.

That decides how an object is compiled, and whether a program needs an interpreter.
"""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from linkmodel.formats.elf.abi import ELF_MAGIC, ET
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import Command, Input, Output
from linkmodel.link.options.parse import parse_command
from linkspec.spec.format import Spec
from linkspec.spec.names import is_archive


@dataclass(frozen=True)
class Usage:
    command: Command | None
    """The step's own arguments, parsed. None for an archive."""
    objects: frozenset[str]
    """The compiled objects that may end up in the output, through archives and `-r` steps too."""
    uses_library: bool = False

    @property
    def is_shared(self) -> bool:
        return self.command is not None and self.command.output is Output.SHARED


def step_usage(spec: Spec, folder: Path) -> dict[str, Usage]:
    """Work out the usage of each step, by output.

    The sources must already be in `folder`, as a step may name a response file or a script."""
    built = {name: Usage(None, frozenset([name])) for name in spec.objects}
    for output, arguments in spec.steps.items():
        command = None if is_archive(output) else own_command(arguments, folder)
        inputs = command.inputs if command else tuple(map(Input, arguments))
        paths = command.library_paths if command else ()
        files = set(_Search(folder, paths, built).files(inputs))
        used = [built[name] for name in files if name in built]
        objects = frozenset(name for each in used if not each.is_shared for name in each.objects)
        uses_library = any(
            built[name].is_shared if name in built else _is_shared(folder / name) for name in files
        )
        built[output] = Usage(command, objects, uses_library)
    return {output: built[output] for output in spec.steps}


def own_command(arguments: tuple[str, ...], folder: Path) -> Command:
    try:
        return parse_command(arguments, folder)
    except (LinkFailed, Unsupported, FormatError):
        # The model will report the same error later. The linker must still be run.
        return Command(folder, inputs=tuple(Input(w) for w in arguments if not w.startswith("-")))


@dataclass(frozen=True)
class _Search:
    folder: Path
    paths: tuple[str, ...]
    built: Mapping[str, Usage]

    def files(self, inputs: tuple[Input, ...], *, in_script: bool = False) -> Iterator[str]:
        for given in inputs:
            found = (name for name in self._candidates(given) if self._exists(name))
            if (name := next(found, None)) is None:
                continue
            yield name
            if name not in self.built and not in_script:
                yield from self.files(_script_inputs(self.folder / name), in_script=True)

    def _exists(self, name: str) -> bool:
        return name in self.built or os.path.isfile(self.folder / name)

    def _candidates(self, given: Input) -> list[str]:
        if not given.is_library:
            return [os.path.normpath(given.name)]
        suffixes = (".a",) if given.static else (".so", ".a")
        names = [f"lib{given.name}{suffix}" for suffix in suffixes]
        names = [given.name[1:]] if given.name.startswith(":") else names
        return [os.path.normpath(os.path.join(p, name)) for p in self.paths for name in names]


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(1 << 16)
    except OSError:
        return b""


def _is_shared(path: Path) -> bool:
    head = _head(path)
    return head.startswith(ELF_MAGIC) and int.from_bytes(head[16:18], "little") == ET.DYN


def _script_inputs(path: Path) -> tuple[Input, ...]:
    """Return what an input script, such as libc.so, may name. Every word is taken for a file."""
    head = _head(path)
    if b"\0" in head or head.startswith(b"!<"):
        return ()
    words = re.findall(r'[^\s(),"]+', re.sub(r"/\*.*?\*/", " ", os.fsdecode(head), flags=re.S))
    return tuple(Input(word.removeprefix("-l"), word.startswith("-l")) for word in words)
