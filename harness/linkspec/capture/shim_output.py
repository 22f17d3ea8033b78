"""Captures a link's output, wherever it goes, without changing what the build receives.

A file is copied after the link. Standard output passes through the shim. Output to /dev/null or
another device cannot be read back, so such a link is made twice: first silently, to a substitute
file that is judged, and then as the build asked.
"""

import contextlib
import os
import signal
import stat
from collections.abc import Sequence

from linkspec.capture import shim_files
from linkspec.capture.shim_linker import ENDED_BY_BUILD, RealLinker

_STDOUT, _STDERR = 1, 2


class Output:
    def __init__(self, name: str, folder: str, link: str, inputs: shim_files.Kept) -> None:
        """Inspect the output `name` before the link. `link` is the name of the link's record."""
        self.name, self._folder = name, folder
        self._copy = f"{link}-output"
        self._stamp, mode = shim_files.stamp(name), _mode(name)
        is_stdout = self._stamp is not None and _is_stdout(name)
        self._is_relayed = (name == "-" and _mode(_STDOUT)) or (is_stdout and stat.S_ISFIFO(mode))
        self._stream, self._substitute, self._obstacle = bytearray(), "", ""
        place = os.path.dirname(name) or "."
        self.is_impossible = name != "-" and (stat.S_ISDIR(mode) or not os.path.isdir(place))
        # A linker may want to seek in its output, or to rename a new file over it.
        self._may_refuse = bool(self._is_relayed or is_stdout)
        self._may_refuse |= not os.access(place, os.W_OK) or place in ("/dev/fd", "/proc/self/fd")
        if mode and not (self._is_relayed or stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            unread = (path for path, copy in inputs.items() if copy == shim_files.UNREADABLE)
            # A link that reads a pipe cannot be made twice.
            if not any(stat.S_ISFIFO(_mode(path)) for path in unread):
                with contextlib.suppress(OSError):
                    os.mkdir(f"{folder}/{self._copy}")
                    self._copy += f"/{os.path.basename(name)}"
                    self._substitute, self._may_refuse = f"{folder}/{self._copy}", False

    def link(self, linker: RealLinker, arguments: Sequence[str]) -> tuple[int, str]:
        """Make the link that is judged. The result is that of `RealLinker.link`."""
        if self._substitute:
            null = os.open(os.devnull, os.O_WRONLY)
            silence = {_STDOUT: null, _STDERR: null}
            return linker.link(_with_output(arguments, self.name, self._substitute), silence)
        if self._is_relayed:
            reading, writing = os.pipe()
            return linker.link(arguments, {_STDOUT: writing}, lambda: self._relay(reading, writing))
        return linker.link(arguments)

    def keep(self) -> str | None:
        """Copy the output, and return the copy's name. Return None if the link wrote nothing."""
        if self._substitute:
            return self._copy if os.path.isfile(self._substitute) else None
        is_file = os.path.isfile(self.name)
        # GNU ld treats `-` as a file's name.
        if is_file and shim_files.stamp(self.name) != self._stamp:
            return shim_files.keep(self._folder, self.name)
        if self._is_relayed:
            return self._keep_stream()
        return None if is_file else shim_files.keep(self._folder, self.name)

    def finish(
        self, linker: RealLinker, arguments: Sequence[str], code: int, obstacle: str
    ) -> tuple[int, str]:
        """Make the build's own link, if the first went to a substitute file.

        Return the exit code for the build, and the reason if the link cannot be judged."""
        if self._substitute and obstacle != ENDED_BY_BUILD:
            first, (code, obstacle) = code, linker.link(arguments)
            has_crashed = code < 0 and code != -signal.SIGPIPE
            if code != first and not has_crashed:
                self._obstacle = f"its exit status differs between {self.name} and a regular file"
        elif code > 0 and self._may_refuse and not self.is_impossible:
            self._obstacle = "its output cannot be created as a new file"
        return code, obstacle or self._obstacle

    def _relay(self, reading: int, writing: int) -> None:
        import select

        os.close(writing)
        try:
            while chunk := os.read(reading, 1 << 16):
                self._stream += chunk
                while chunk and select.select([], [_STDOUT], []):
                    chunk = chunk[os.write(_STDOUT, chunk) :]
        except OSError:
            self._obstacle = "its standard output was closed before the end"
        os.close(reading)

    def _keep_stream(self) -> str | None:
        if self._stream.find(b"\x7fELF") > 0:
            self._obstacle = "it wrote both text and its output to standard output"
        try:
            with open(f"{self._folder}/{self._copy}", "wb") as file:
                file.write(self._stream)
        except OSError:
            return shim_files.UNREADABLE
        return self._copy if self._stream else None


def _with_output(arguments: Sequence[str], old: str, new: str) -> list[str]:
    """Replace the output's name. If `-o NAME` is not among the arguments, append an overriding
    one."""
    places = [at + 1 for at, word in enumerate(arguments[:-1]) if word == "-o"]
    if places and arguments[places[-1]] == old:
        return [new if at == places[-1] else word for at, word in enumerate(arguments)]
    return [*arguments, "-o", new]


def _mode(file: str | int) -> int:
    try:
        return os.stat(file).st_mode
    except OSError:
        return 0


def _is_stdout(path: str) -> bool:
    return bool(_mode(_STDOUT)) and os.path.samestat(os.stat(path), os.stat(_STDOUT))
