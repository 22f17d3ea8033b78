"""The command `ld.linkspec`. It parses the options, plans the link and writes the output."""

import gc
import os
import signal
import sys
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from linkmodel import __version__
from linkmodel.arch import ARCHES, X32_EMULATION
from linkmodel.formats.elf.records import encode_name
from linkmodel.link.errors import LinkFailed, Unsupported, bad_input
from linkmodel.link.options.command import Command, Output, read_from_disk
from linkmodel.link.options.parse import parse_command
from linkmodel.link.variance.dialect import Dialect, pinned
from linkmodel.start import import_numpy

_NAME = "ld.linkspec"
_VERSION = f"{_NAME} {__version__} (compatible with GNU linkers)"
_EMULATIONS = *(arch.emulation for arch in ARCHES.values()), X32_EMULATION
_HELP = f"""\
Usage: {_NAME} [options] file...
Links ELF objects, archives and shared libraries, with GNU ld's spelling of each option.
  -o FILE  -e SYMBOL  -l NAME  -L FOLDER  -T SCRIPT  @FILE
  -static  -pie  -shared  -r      the kind of output
  -Map FILE  -y SYMBOL            say why each member and definition was chosen
An option that this linker does not implement is an error, unless it cannot change the output.
{_NAME}: supported targets: {" ".join(arch.output_format for arch in ARCHES.values())}
{_NAME}: supported emulations: {" ".join(_EMULATIONS)}"""


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str


def main() -> None:
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    gc.disable()  # A link keeps nearly all its objects, so collecting would only waste time.
    status, stdout, stderr = run(sys.argv[1:], Path())
    sys.stdout.buffer.write(encode_name(stdout))
    sys.stderr.buffer.write(encode_name(stderr))
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # Python's own exit would first free every object, one at a time.


def run(arguments: Sequence[str], directory: Path, dialect: Dialect | None = None) -> Outcome:
    """Runs one link as if it were started in `directory`. The default dialect is GNU ld's."""
    printed: list[str] = []
    warnings: list[str] = []
    errors: list[str] = []
    try:
        _link(arguments, directory, dialect or pinned(), printed, warnings)
    except LinkFailed as failure:
        errors = [error.message for error in failure.errors]
    except Unsupported as what:
        errors = [f"not supported: {what}"]
    except MemoryError:
        errors = ["out of memory"]
    messages = [f"{_NAME}: warning: {warning}" for warning in warnings]
    messages += [f"{_NAME}: error: {error}" for error in errors]
    return Outcome(1 if errors else 0, _text(printed), _text(messages))


def _link(
    arguments: Sequence[str],
    directory: Path,
    dialect: Dialect,
    printed: list[str],
    warnings: list[str],
) -> None:
    inputs: dict[Path, str] = {}  # Each file that was read, with its name as the command gives it.

    def read(path: Path) -> bytes | None:
        if (data := read_from_disk(path)) is not None:
            name = path.relative_to(directory) if path.is_relative_to(directory) else path
            inputs.setdefault(path.resolve(), str(name))
        return data

    command = parse_command(arguments, directory, read)
    if command.query:
        printed.append(_HELP if command.query == "help" else _VERSION)
        if command.query != "version-and-link" or not command.inputs:
            return
    import_numpy()  # Before the modules that use it. `--version` needs none of them.
    from linkmodel.link.emit.phases import carry_out
    from linkmodel.link.emit.reports import link_map, make_rules, trace_symbols
    from linkmodel.link.planner import make_plan

    plan = make_plan(command, dialect)
    command = plan.command  # A script may name the output.
    printed += trace_symbols(plan)
    data, link = carry_out(plan)
    warnings += link.warnings
    if warnings and command.fatal_warnings:
        raise LinkFailed(bad_input("--fatal-warnings makes a warning an error"))

    if command.map_path == "-":
        printed += link_map(link)
    elif command.map_path:
        _save(command, command.map_path, encode_name(_text(link_map(link))), 0o666, inputs)
    if command.dependency_file:
        rules = _text(make_rules(command.output_path, inputs.values()))
        _save(command, command.dependency_file, encode_name(rules), 0o666, inputs)
    mode = 0o666 if command.output is Output.RELOCATABLE else 0o777
    _save(command, command.output_path, data, mode, inputs)


def _save(command: Command, name: str, data: bytes, mode: int, inputs: Container[Path]) -> None:
    """Writes a temporary file and then renames it, because the old file may be running or have
    other hard links."""
    if "\0" in name:
        raise LinkFailed(bad_input(f"{name!r} is not a file name"))
    path = command.directory / name
    try:
        if Path(os.path.realpath(path)) in inputs:
            raise LinkFailed(bad_input(f"{name} is both an input and an output; rename one"))
        if path.exists() and not path.is_file():  # Such as /dev/null, which must not be replaced.
            path.write_bytes(data)
            return
        new = path.with_name(f".{_NAME}-{os.urandom(8).hex()}")
        descriptor = os.open(new, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        try:
            with open(descriptor, "wb") as file:
                file.write(data)
            new.replace(path)
        finally:
            new.unlink(missing_ok=True)
    except OSError as error:
        raise LinkFailed(bad_input(f"cannot write {name}: {error.strerror}")) from None


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
