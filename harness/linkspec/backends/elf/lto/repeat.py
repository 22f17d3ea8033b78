"""LLVM's part in a link, found by making the link again from a copy of its inputs.

LLVM runs inside the linker. The options that have it keep its objects and resolutions write beside
the inputs, miss what comes from a ThinLTO cache, or add an object to the link. So the build's own
link is left as it is. LLVM generates the same code from the same inputs.
"""

import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch.read import read_elf, read_image
from linkmodel.formats.elf.abi import PF, PT, SHT, STT
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import LinkFailed, Unknown, UnknownKind, Unsupported, refusing_bad_files
from linkmodel.link.inputs.objects import BITCODE_MAGIC, global_symbols
from linkmodel.link.inputs.search import Inputs
from linkmodel.link.lto.final_link import read_generated
from linkmodel.link.lto.reports import Compilation
from linkmodel.link.options.command import Command, read_from_disk
from linkmodel.link.options.parse import parse_command
from linkspec.backends.auditor import Request
from linkspec.backends.elf.audit.segments.expected import ANY_OUTPUT, excused_by_options
from linkspec.backends.elf.replay import without_options, write_copy
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.lto.records import llvm_options, llvm_resolutions, read_llvm

# Options that only have the compiler write files. `side_outputs` covers their other spellings.
_WRITES_FILES = re.compile(
    r"-+(plugin-opt[= ])?(save-temps|thinlto-emit-|(obj-path|cache-dir|stats-file|time-trace"
    r"|opt-remarks-filename)=)"
)
# These reach outside the copy, and the objects could differ without them.
_CANNOT_BE_REPEATED = re.compile(r"-+(plugin-opt[= ]dwo_dir=/|thinlto-distributor)")
_ONLY_RESOLUTIONS = "--save-temps=resolution"  # Since lld 15.


class Repeat(NamedTuple):
    compilation: Compilation | None = None
    obstacle: str = ""
    """Why it is not known whether the compiler was run."""
    code_sizes: tuple[int, ...] = ()
    """Of the second output."""

    def doubt(self, read_output: Callable[[], bytes | None]) -> Unknown | None:
        """If the code has another size, the build's link may have had other objects."""
        with suppress(Unsupported):
            if self.code_sizes and _code_sizes(read_output()) not in ((), self.code_sizes):
                why = "what LLVM generated, as a repeat of the link has code of another size"
                return Unknown(UnknownKind.INPUT, why, is_confined=False)
        return None


def repeat_link(request: Request, linker: Linker) -> Repeat:
    command = parse_command(*request)
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as root:
        try:
            if not _files_with_bitcode(command):
                return Repeat()
            return _repeat(request, command, linker, Path(root))
        except (LinkFailed, Unsupported, OSError) as error:
            return Repeat(obstacle=f"its link cannot be repeated, because of {error}")


def _repeat(request: Request, command: Command, linker: Linker, root: Path) -> Repeat:
    typed = [given.typed for given in command.given]
    if ANY_OUTPUT in excused_by_options(command):
        raise Unsupported("an option that stops the link early")
    # An unknown option's path may be one that the linker writes to.
    unsafe = (each for each in command.unknown if re.search(r"[= ]/|\.\./", each))
    if option := next(filter(_CANNOT_BE_REPEATED.match, typed), None) or next(unsafe, None):
        raise Unsupported(option)
    request = without_options(request, [*filter(_WRITES_FILES.match, typed)])
    copy = write_copy(request, root, _open_inputs)
    name = "output" if command.output_path == "-" else parse_command(*copy).output_path
    arguments = [*copy.arguments, *(["-o", name] if command.output_path == "-" else [])]
    prefix, output = f"{root}/lto-", copy.directory / name

    finished = linker.link([*arguments, *llvm_options(prefix, _ONLY_RESOLUTIONS)], copy.directory)
    if not llvm_resolutions(output).exists():
        for path in _files_with_bitcode(parse_command(*copy)):
            if not Path(os.path.normpath(path)).is_relative_to(root):
                raise Unsupported(f"{path}, beside which the compiler would write")
        finished = linker.link([*arguments, *llvm_options(prefix)], copy.directory)
    if finished.stopped:
        return Repeat(obstacle=f"in a repeat of its link the linker {finished.stopped}")
    compilation = read_llvm(prefix, output)
    if compilation is None:
        return Repeat(obstacle="a repeat of its link has failed" if finished.status != 0 else "")
    # The compiler is not at fault if it can do its part without the rest of the link.
    only_compile = [*arguments, "--plugin-opt=emit-asm"]
    if finished.status != 0 and linker.link(only_compile, copy.directory).status != 0:
        return Repeat(compilation._replace(objects=None))
    if not any("obj-path=" in option for option in typed):
        compilation = _without_added_object(compilation)
    data = read_from_disk(output) if finished.status == 0 else None
    return Repeat(compilation, code_sizes=_code_sizes(data))


def _open_inputs(command: Command) -> None:
    """With any file that an option's value names, such as a profile."""
    with refusing_bad_files():
        Inputs(command)
    for given in command.given:
        with suppress(LinkFailed, Unsupported):
            if given.value and given.name not in ("o", "output", "plugin"):
                command.find(given.value.rpartition("=")[2])


def _files_with_bitcode(command: Command) -> list[Path]:
    """As bitcode files, archives and fat objects have."""
    paths = []

    def read(path: Path) -> bytes | None:
        data = command.read(path)
        if data and BITCODE_MAGIC in data:
            paths.append(path)
        return data

    with refusing_bad_files():
        Inputs(replace(command, read=read))
    return paths


def _without_added_object(compilation: Compilation) -> Compilation:
    """With `obj-path`, a link that has only ThinLTO gets an empty object for full LTO too."""
    if not compilation.objects or len(compilation.objects) == 1:
        return compilation
    (file,) = read_generated(compilation.objects[:1])
    contents = (s.size for s in file.sections if s.is_loaded or s.type == SHT.PROGBITS)
    if any(contents) or any(global_symbols(file)):
        return compilation
    return compilation._replace(objects=compilation.objects[1:])


def _code_sizes(output: bytes | None) -> tuple[int, ...]:
    """Of the executable segments, and of the functions if it names them. Empty if it is damaged."""
    try:
        segments, file = read_image("", output or b"").segments, read_elf("", output or b"")
    except FormatError:
        return ()
    loaded = (each.memsz for each in segments if each.type == PT.LOAD and each.flags & PF.X)
    return (sum(loaded), *sorted(each.size for each in file.symbols if each.type == STT.FUNC))
