"""The shim, which runs in place of a build's linker. It copies the inputs, links, and copies the
output.

The linker gets the build's own streams and environment, and the shim exits as the linker did, so
the build sees no difference. The shim starts once for every link, so it imports only modules that
load quickly.
"""

import marshal
import os
import time
from collections.abc import Sequence

from linkspec.capture import shim_files
from linkspec.capture.shim_linker import RealLinker, end_as
from linkspec.capture.shim_output import Output
from linkspec.capture.shim_search import find_linker, without_shims
from linkspec.toolchain.lto.gcc_wrapper import watch_gcc

VARIABLE = "LINKSPEC_CAPTURE"
"""The environment variable that names the folder for snapshots. Without it, a shim only runs the
linker."""
LINKER_FILE = "linker"
"""A file in that folder with the command of `--linker`, if that option was given."""
RECORDS = "links"
"""A folder in that folder, with a record of each finished link."""
STARTS = "starts"
"""A folder in that folder, with a record of each intercepted linker's start. Both records of a link
have the same name."""


def main(shim: str, *arguments: str) -> None:
    """The entry point of a shim that the build found on PATH or COMPILER_PATH."""
    with open("/proc/self/environ", "rb") as file:  # Python may have added to `os.environ`.
        given = _variables(file.read())
    folder, environment = given.get(VARIABLE, ""), _as_unwatched(given)
    if is_mold_run(arguments):
        program, own_name = find_linker(shim, environment)
        RealLinker(program, own_name, [program], given).become(arguments)
    if chosen := _chosen_linker(folder):
        linker = RealLinker(chosen[0], chosen[0], chosen, environment)
    else:
        program, own_name = find_linker(shim, environment)
        linker = RealLinker(program, own_name, [os.path.abspath(program)], environment)
    _capture(folder, f"{os.getpid()}-{time.time_ns()}", linker, arguments)


def resume(descriptor: str) -> None:
    """The entry point of a shim that replaced an intercepted linker.

    The file `descriptor` describes how that linker was called."""
    with open(int(descriptor), "rb") as file:
        name, command, variables, ignored, arguments = marshal.load(file)
    folder = os.environ[VARIABLE]
    program, own_name, *words = map(os.fsdecode, command)
    if chosen := _chosen_linker(folder):
        program, own_name, words = chosen[0], chosen[0], chosen
    linker = RealLinker(program, own_name, words, _as_unwatched(_variables(variables)), ignored)
    _capture(folder, name, linker, tuple(map(os.fsdecode, arguments)))


def is_mold_run(arguments: Sequence[str]) -> bool:
    """Whether this is `mold -run COMMAND`, which is not a link, though the command may link."""
    return bool(arguments) and arguments[0] in ("-run", "--run")


def _capture(folder: str, name: str, linker: RealLinker, arguments: tuple[str, ...]) -> None:
    if not (os.path.isdir(folder) and _has_directory()):  # Either may have been removed.
        # Run it as a child. After an exec in this process, it would be intercepted again.
        end_as(linker.link(arguments)[0])
    started = time.time_ns()
    words = shim_files.expand_response_files(arguments)
    library_path = linker.environment.get("LD_LIBRARY_PATH", "")
    inputs = shim_files.keep_inputs(folder, words, library_path)
    is_given_output = any("{output}" in word for word in linker.words)
    scripted = "" if is_given_output else shim_files.output_of_script(folder, words, inputs)
    output = Output(scripted or shim_files.output_of(words), folder, name, inputs)
    lto_prefix = f"{folder}/{name}-"
    code, obstacle = output.link(linker, watch_gcc(lto_prefix, arguments, words))
    copy = output.keep()
    code, obstacle = output.finish(linker, arguments, code, obstacle)
    inputs |= shim_files.keep_import_library(folder, words)
    record = {
        "started": started,
        "directory": os.getcwd(),
        "linker": tuple(linker.words),
        "program": os.path.realpath(linker.words[0]),
        "arguments": arguments,
        "code": code,
        "obstacle": obstacle,
        "inputs": inputs,
        "library_path": library_path,
        "lto_prefix": lto_prefix,
        "output_name": output.name,
        "output": copy,
        "is_output_impossible": output.is_impossible,
        "is_output_from_script": bool(scripted),
    }
    shim_files.publish(f"{folder}/{RECORDS}/{name}", marshal.dumps(record))
    end_as(code)


def _has_directory() -> bool:
    try:
        return bool(os.getcwd())
    except OSError:
        return False


def _variables(block: bytes) -> dict[str, str]:
    entries = [os.fsdecode(entry).partition("=") for entry in block.split(b"\0")]
    return {name: value for name, _, value in entries if name}


def _as_unwatched(environment: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in without_shims(environment).items() if name != VARIABLE}


def _chosen_linker(folder: str) -> list[str]:
    try:
        with open(f"{folder or os.devnull}/{LINKER_FILE}", "rb") as file:
            return list(marshal.load(file))
    except OSError:
        return []
