"""What a build starts in place of its linker: keep the inputs, link, keep the output.

The linker has the build's own streams and environment, and the shim ends as the linker did, so
the build cannot tell. This runs once a link, so it imports only what Python loads quickly.
"""

import marshal
import os
import signal
import sys
import time

from linkspec.capture import shim_files
from linkspec.capture.shim_search import find_linker, without_shims

VARIABLE = "LINKSPEC_CAPTURE"
"""Names the folder for the snapshots. Without it a shim only forwards."""
LINKER_FILE = "linker"
"""In that folder, if `--linker` was given: the words of its command."""
RECORDS = "links"
"""In that folder: the one with a record of each link."""

_PASSED_ON = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
_NOT_FOUND = 127


def main(shim: str, *arguments: str) -> int:
    environment = without_shims(_environment())
    folder = environment.pop(VARIABLE, "")
    is_watched = os.path.isdir(folder)
    chosen = _chosen_linker(folder) if is_watched else None
    program, own_name = (chosen[0], chosen[0]) if chosen else find_linker(shim, environment)
    linker = chosen or [os.path.abspath(program)]
    if not is_watched:
        return _end_as(_link(program, [own_name, *arguments], environment)[0])

    started = time.time_ns()
    words = shim_files.expand_response_files(arguments)
    output = shim_files.output_of(words)
    stamp = shim_files.stamp(output)
    inputs = shim_files.keep_inputs(folder, words)
    argv = [own_name, *_fill_in(linker[1:], list(arguments), words, output)]
    can_write = os.access(os.path.dirname(output) or ".", os.W_OK) and not os.path.isdir(output)
    code, obstacle = _link(program, argv, environment)
    is_new = shim_files.stamp(output) != stamp
    record = {
        "started": started,
        "directory": os.getcwd(),
        "linker": tuple(linker),
        "arguments": arguments,
        "code": code,
        "obstacle": obstacle or ("" if code <= 0 or can_write else "its output cannot be created"),
        "inputs": inputs,
        "output_name": output,
        "output": shim_files.keep(folder, output) if is_new or not os.path.isfile(output) else None,
    }
    shim_files.publish(f"{folder}/{RECORDS}/{started}-{os.getpid()}", marshal.dumps(record))
    return _end_as(code)


def _environment() -> dict[str, str]:
    """As we were given it. Python may have added LC_CTYPE to `os.environ`."""
    with open("/proc/self/environ", "rb") as file:
        entries = [os.fsdecode(entry).partition("=") for entry in file.read().split(b"\0")]
    return {name: value for name, _, value in entries if name}


def _chosen_linker(folder: str) -> list[str] | None:
    try:
        with open(os.path.join(folder, LINKER_FILE), "rb") as file:
            return list(marshal.load(file))
    except FileNotFoundError:
        return None


def _fill_in(template: list[str], arguments: list[str], words: list[str], output: str) -> list[str]:
    """A linker's command may say where its `{inputs}` and its `{output}` go."""
    if any("{output}" in word for word in template):
        arguments = shim_files.without_output(words)
    filled = []
    for word in template if "{inputs}" in template else [*template, "{inputs}"]:
        filled += arguments if word == "{inputs}" else [word.replace("{output}", output)]
    return filled


def _link(program: str, argv: list[str], environment: dict[str, str]) -> tuple[int, str]:
    """The exit status, or minus the signal, and what kept the linker from ending by itself."""
    received = []
    try:
        child = os.posix_spawn(program, argv, environment, setsigdef=_IGNORED_BY_PYTHON)
    except OSError as error:
        print(f"{argv[0]}: {error.strerror}", file=sys.stderr)
        return _NOT_FOUND, "the linker could not start"

    def pass_on(number: int, _: object) -> None:
        received.append(number)
        os.kill(child, number)

    before = {n: signal.signal(n, pass_on) for n in _PASSED_ON}
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)  # Until it is reaped, the id is its own.
    for number, handler in before.items():
        signal.signal(number, handler)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return code, "the build ended the linker" if received else ""


def _end_as(code: int) -> int:
    if code < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # The core that matters is the linker's.
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    return code
