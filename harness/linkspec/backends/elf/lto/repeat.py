"""Captures LLVM's part in an LTO link, by repeating the link on a copy of its inputs.

LLVM runs inside the linker. The options that make it save its objects and resolutions have side
effects: they write files beside the inputs, miss what comes from a ThinLTO cache, or add an object
to the link. So the build's own link is left unchanged. LLVM generates the same code from the same
inputs, so the repeat shows what the real link used.
"""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch.read import read_elf, read_image
from linkmodel.formats.elf.abi import PF, PT, SHT, STT
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import LinkFailed, Unknown, UnknownKind, Unsupported, refusing_bad_files
from linkmodel.link.inputs.archive import InputArchive
from linkmodel.link.inputs.ir import IrObject
from linkmodel.link.inputs.objects import BITCODE_MAGIC, global_symbols, is_bitcode
from linkmodel.link.inputs.search import Inputs
from linkmodel.link.lto.final_link import read_generated
from linkmodel.link.lto.reports import Compilation
from linkmodel.link.options.command import Command, read_from_disk
from linkmodel.link.options.parse import parse_command
from linkspec.backends.auditor import Request
from linkspec.backends.elf.audit.segments.expected import ANY_OUTPUT, excused_by_options
from linkspec.backends.elf.replay import without_options, write_copy
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.lto.gcc_wrapper import RESOLUTIONS, WRAPPER
from linkspec.toolchain.lto.records import llvm_options, llvm_resolutions, read_llvm
from linkspec.toolchain.process import Finished

# Options that make the compiler write files, or that run gcc. `write_copy` removes lld's own
# spellings of them, which are in `side_outputs`.
_LEFT_OUT = re.compile(
    r"-+(plugin-opt[= ])?(save-temps|thinlto-emit-|(obj-path|cache-dir|stats-file|time-trace"
    rf"|opt-remarks-filename|-fresolution)=|.*/{WRAPPER}$)"
)
# Options that act outside the copy, but cannot be removed because they may change the objects.
_CANNOT_BE_REPEATED = re.compile(r"-+(plugin-opt[= ]dwo_dir=/|thinlto-distributor)")
_SECONDS = 600  # The link compiles the whole program. An audit's default limit is 900.
_ONLY_RESOLUTIONS = "--save-temps=resolution"  # Since lld 15.


class Repeat(NamedTuple):
    """What was learnt from repeating a link."""

    compilation: Compilation | None = None
    obstacle: str = ""
    """Why the repeat could not show whether the compiler ran. Empty if it could."""
    code_sizes: tuple[int, ...] = ()
    """The sizes of the code in the repeat's output. See `_code_sizes`."""

    def doubt(self, read_output: Callable[[], bytes | None]) -> Unknown | None:
        """Return an unknown if the real output's code has other sizes than the repeat's, because
        the real link may then have used other objects."""
        with suppress(Unsupported):
            if self.code_sizes and _code_sizes(read_output()) not in ((), self.code_sizes):
                why = "what LLVM generated, as a repeat of the link has code of another size"
                return Unknown(UnknownKind.INPUT, why, is_confined=False)
        return None


def repeat_link(request: Request, linker: Linker) -> Repeat:
    try:
        if not _may_run_llvm(parse_command(*request)):
            return Repeat()
        with _copied(request, linker) as copy:
            return _repeat(copy)
    except (LinkFailed, Unsupported, OSError) as error:
        return Repeat(obstacle=f"its link cannot be repeated, because of {error}")


def refuses_as_duplicate(request: Request, linker: Linker) -> bool:
    """Whether a duplicate symbol is why the linker stopped before it ran the compiler.

    That is so if it reaches the compiler only when duplicates are allowed. Otherwise the cause may
    be that the plugin cannot read an object."""
    with suppress(LinkFailed, Unsupported, OSError), _copied(request, linker) as copy:
        return not copy.reaches_compiler() and copy.reaches_compiler("--allow-multiple-definition")
    return False


class _Copy(NamedTuple):
    """A copy of the link in a temporary folder."""

    request: Request
    linker: Linker
    root: Path
    has_own_objects: bool
    """The real link had `obj-path` too, and so had the empty object that this option can add."""

    @property
    def prefix(self) -> str:
        return f"{self.root}/lto-"

    @property
    def output(self) -> Path:
        return self.request.directory / parse_command(*self.request).output_path

    def link(self, *options: str) -> Finished:
        return self.linker.link([*self.request.arguments, *options], self.request.directory)

    def link_with_llvm(self, *options: str) -> Finished:
        llvm_resolutions(self.output).unlink(missing_ok=True)
        finished = self.link(*options, *llvm_options(self.prefix, _ONLY_RESOLUTIONS))
        if llvm_resolutions(self.output).exists():
            return finished
        for path in _files_with_bitcode(parse_command(*self.request)):
            if not Path(os.path.normpath(path)).is_relative_to(self.root):
                raise Unsupported(f"{path}, beside which the compiler would write")
        return self.link(*options, *llvm_options(self.prefix))

    def reaches_compiler(self, *options: str) -> bool:
        if _may_run_llvm(parse_command(*self.request)):
            self.link_with_llvm(*options)
            return read_llvm(self.prefix, self.output) is not None
        # gcc's plugin writes the resolutions before it finds that there is no `lto-wrapper`.
        resolutions = self.prefix + RESOLUTIONS
        words = self.prefix + WRAPPER, f"-fresolution={resolutions}"
        self.link(*options, *(f"-plugin-opt={word}" for word in words))
        return os.path.exists(resolutions)


@contextmanager
def _copied(request: Request, linker: Linker) -> Iterator[_Copy]:
    command = parse_command(*request)
    typed = [given.typed for given in command.given]
    if ANY_OUTPUT in excused_by_options(command):
        raise Unsupported("an option that stops the link early")
    # An unknown option's path may be one that the linker writes to.
    unsafe = (each for each in command.unknown if re.search(r"[= ]/|\.\./", each))
    if option := next(filter(_CANNOT_BE_REPEATED.match, typed), None) or next(unsafe, None):
        raise Unsupported(option)
    request = without_options(request, [*filter(_LEFT_OUT.match, typed)])
    if command.output_path == "-":
        request = request._replace(arguments=[*request.arguments, "-o", "output"])
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as root:
        copy = write_copy(request, Path(root), _open_inputs)
        patient = replace(linker, seconds=_SECONDS)
        yield _Copy(copy, patient, Path(root), any("obj-path=" in each for each in typed))


def _repeat(copy: _Copy) -> Repeat:
    finished = copy.link_with_llvm()
    if finished.stopped:
        return Repeat(obstacle=f"in a repeat of its link the linker {finished.stopped}")
    compilation = read_llvm(copy.prefix, copy.output)
    if compilation is None:
        return Repeat(obstacle="a repeat of its link has failed" if finished.status != 0 else "")
    # If the link also fails when it stops after code generation, the compiler is what failed.
    if finished.status != 0 and copy.link("--plugin-opt=emit-asm").status != 0:
        return Repeat(compilation._replace(objects=None))
    if not copy.has_own_objects:
        compilation = _without_added_object(compilation)
    data = read_from_disk(copy.output) if finished.status == 0 else None
    return Repeat(compilation, code_sizes=_code_sizes(data))


def _may_run_llvm(command: Command) -> bool:
    with refusing_bad_files():
        files = [file for file, _ in Inputs(command).found]
    members = (m for file in files if isinstance(file, InputArchive) for m in file.members)
    return (
        "llvm" in command.fat_lto
        or any(isinstance(file, IrObject) and file.compiler == "llvm" for file in files)
        or any(is_bitcode(member.part.read(0, len(BITCODE_MAGIC))) for member in members)
    )


def _open_inputs(command: Command) -> None:
    """Open the inputs, and any other file that an option names, such as a profile."""
    with refusing_bad_files():
        Inputs(command)
    for given in command.given:
        with suppress(LinkFailed, Unsupported):
            if given.value and given.name not in ("o", "output", "plugin"):
                command.find(given.value.rpartition("=")[2])


def _files_with_bitcode(command: Command) -> list[Path]:
    """Return the inputs that contain bitcode: bitcode files, archives and fat objects."""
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
    """Remove the empty object for full LTO that `obj-path` adds to a link with only ThinLTO."""
    if not compilation.objects or len(compilation.objects) == 1:
        return compilation
    (file,) = read_generated(compilation.objects[:1])
    contents = (s.size for s in file.sections if s.is_loaded or s.type == SHT.PROGBITS)
    if any(contents) or any(global_symbols(file)):
        return compilation
    return compilation._replace(objects=compilation.objects[1:])


def _code_sizes(output: bytes | None) -> tuple[int, ...]:
    """Return the total size of the executable segments, and then the size of each function in
    `.symtab`. The result is empty if the output is missing or damaged."""
    try:
        segments, file = read_image("", output or b"").segments, read_elf("", output or b"")
    except FormatError:
        return ()
    loaded = (each.memsz for each in segments if each.type == PT.LOAD and each.flags & PF.X)
    return (sum(loaded), *sorted(each.size for each in file.symbols if each.type == STT.FUNC))
