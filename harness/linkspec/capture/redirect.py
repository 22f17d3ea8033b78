"""Recognises a linker among the programs that a build starts, and replaces it by the shim."""

import marshal
import os
import re
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import linkspec
from linkspec.capture import shim_files
from linkspec.capture.intercept import HeldProcess, Process
from linkspec.capture.privileges import note_if_denied
from linkspec.capture.shim import STARTS, VARIABLE, is_mold_run
from linkspec.capture.shim_search import MARK

LINKER_NAME = re.compile(r"(?!wasm-)([\w.]+-)*(ld(\.(?!so\b)\w+|-new)?|mold|wild)(-[\d.]+)?")

# Programs that are ELF linkers only with these first arguments.
_MULTI_CALL = {
    ("-flavor", "gnu"): re.compile(r"([\w.]+-)*lld(-[\d.]+)?"),
    ("ld.lld",): re.compile(r"zig|llvm"),
}
_PLAIN_NAME = re.compile(r"ld(\.(bfd|gold|lld|mold))?|mold")
_OF_A_LINK = re.compile(r"(-o|--output|@).*|.*\.(o|a|obj)", re.DOTALL)
_FROM_CLANG = {"-m", "--eh-frame-hdr"}
_SHIM = "linkspec.capture.shim"
_PACKAGES = str(Path(linkspec.__file__).parents[1])
_UNFINISHED = "it was killed, its folder was removed, or it outlasted the command"


class _Call(NamedTuple):
    program: str
    """The path that `execve` was given."""
    own_name: str
    prefix: tuple[str, ...]
    """The arguments that make the program a linker."""
    arguments: tuple[str, ...]


def shim_command(function: str) -> list[str]:
    """Return the command that calls a function of shim.py. Further words become its arguments."""
    code = f"import sys; sys.path.append(sys.argv[1]); from {_SHIM} import {function}"
    return [sys.executable, "-I", "-S", "-c", f"{code}; {function}(*sys.argv[2:])", _PACKAGES]


def redirect(folder: Path, process: HeldProcess) -> None:
    """Replace a paused process by the shim, if it is a linker.

    A record is written to STARTS at once. It reports the link as not captured, unless the shim
    later writes its own."""
    with suppress(OSError):
        argv = process.words("cmdline") or [""]
        try:
            executable, started = process.executable, process.started_path()
        except OSError:  # We may not inspect the process, but its arguments are public.
            executable = started = shutil.which(argv[0]) or argv[0]
        note_if_denied(folder, executable)
        call = _linker_call(process, executable, started, argv)
        if call and not _is_part_of_a_link(folder, process):
            _start_shim(folder, process, call)


def _linker_call(process: Process, executable: str, started: str, argv: list[str]) -> _Call | None:
    # Such a path is not valid in another process.
    if started.startswith(("/dev/fd/", "/proc/self/")):
        started = executable
    names = {os.path.basename(path) for path in (executable, started, argv[0])}
    for prefix, pattern in _MULTI_CALL.items():
        if tuple(argv[1 : 1 + len(prefix)]) == prefix and any(map(pattern.fullmatch, names)):
            return _Call(started, argv[0], prefix, tuple(argv[1 + len(prefix) :]))
    if not (any(map(LINKER_NAME.fullmatch, names)) or _is_chosen_by_clang(process, names, argv)):
        return None
    if MARK in started or _is_shim(argv) or is_mold_run(argv[1:]):
        return None
    arguments, is_certain = argv[1:], any(map(_PLAIN_NAME.fullmatch, names))
    if started in arguments and _is_script(process, started):
        arguments, is_certain = arguments[arguments.index(started) + 1 :], False
    # A name alone may mislead: `hello-mold` is no linker, and a script `test-ld` may run a whole
    # build.
    if is_certain or any(map(_OF_A_LINK.fullmatch, arguments)):
        return _Call(started, argv[0], (), tuple(arguments))
    return None


def _is_chosen_by_clang(process: Process, names: set[str], argv: list[str]) -> bool:
    """Whether clang started this as its linker, which with `--ld-path` may have any name."""
    if _FROM_CLANG.isdisjoint(argv) or any("clang" in name or "wasm" in name for name in names):
        return False
    return "clang" in os.path.basename(process.parent.executable)


def _is_script(process: Process, started: str) -> bool:
    program = os.path.join(process.path("cwd"), started)
    with suppress(OSError):
        return not os.path.samefile(program, process.path("exe"))
    return True


def _is_shim(argv: list[str]) -> bool:
    return any(_SHIM in word for word in argv[:5])


def _is_part_of_a_link(folder: Path, process: Process) -> bool:
    """Whether one of this audit's shims is an ancestor, as when a wrapper starts the linker."""
    with suppress(OSError):  # An ancestor may end meanwhile.
        while (process := process.parent).id not in (os.getpid(), 0):
            is_shim = _is_shim(process.words("cmdline"))
            if is_shim and f"{VARIABLE}={folder}" in process.words("environ"):
                return True
    return False


def _start_shim(folder: Path, process: HeldProcess, call: _Call) -> None:
    directory = os.getcwd()
    with suppress(PermissionError):
        directory = os.readlink(process.path("cwd"))
    # Resolve only the folder, because lld chooses its mode by its own name.
    place, name = os.path.split(os.path.join(directory, call.program))
    linker = (os.path.join(os.path.realpath(place), name), *call.prefix)
    start = f"{process.id}-{process.stat(22)}"
    obstacle = _why_out_of_reach(folder, process)
    if not obstacle:
        ignored = int(process.status("SigIgn"), 16)
        try:
            message = (
                start,
                [*map(os.fsencode, (call.program, call.own_name, *linker))],
                process.read("environ"),
                [n.value for n in signal.Signals if ignored >> (n - 1) & 1],
                [*map(os.fsencode, call.arguments)],
            )
            variables = [f"{VARIABLE}={folder}"]
            process.replace(shim_command("resume"), variables, marshal.dumps(message))
        except OSError as error:
            obstacle = f"its process cannot be changed: {error.strerror}"
    record = {
        "started": time.time_ns(),
        "directory": directory,
        "linker": linker,
        "arguments": call.arguments,
        "code": 0,
        "obstacle": f"the link was seen, but not captured: {obstacle or _UNFINISHED}",
        "inputs": {},
        "output_name": shim_files.output_of(call.arguments),
        "output": None,
    }
    shim_files.publish(f"{folder}/{STARTS}/{start}", marshal.dumps(record))


def _why_out_of_reach(folder: Path, process: Process) -> str:
    """Return why the shim cannot run in this process, or "" if it can."""
    if int(process.status("Uid")) != os.getuid():
        return "it ran as another user"
    if int(process.status("TracerPid")) == process.parent.id:
        return "a debugger or a tracer started the linker"
    # The system's libraries are not copied, so they must be the ones that we see.
    needed = (str(folder), os.path.realpath(sys.executable), _PACKAGES, "/usr/lib")
    root = process.path("root")
    try:
        is_shared = all(os.path.samefile(root + p, p) for p in needed if os.path.exists(p))
    except PermissionError:
        return "its process cannot be inspected"
    except OSError:
        is_shared = False
    if is_shared and os.access(f"{root}{folder}", os.W_OK):
        return ""
    return "it ran in a sandbox that hides linkspec's files"
