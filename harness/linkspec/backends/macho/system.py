"""The few functions of libSystem that a spec's program may call, implemented in Python."""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from linkmodel.macho.abi import PAGE_SIZES
from linkmodel.macho.dyld import Module
from linkmodel.macho.exports import Export
from linkspec.backends.macho.pointers import BINDER
from linkspec.run.freestanding.process import BareProcess
from linkspec.run.machine import abstain, fault
from linkspec.run.trace import Ended, Ending

_LARGEST_COPY = 64 << 20


class System:
    def __init__(self, process: BareProcess, binder: Callable[[], None], others: set[str]) -> None:
        """`others` are the symbols that the program imports from libSystem."""
        self._process, self._memory = process, process.memory
        self._at_exit: list[tuple[int, int]] = []
        functions: dict[str, tuple[Callable[..., int | None], int]] = {
            BINDER: (binder, 0),
            "_write": (self._write, 3),
            "_puts": (self._puts, 1),
            "_exit": (self.exit, 1),
            "_abort": (partial(fault, "SIGABRT", "it calls abort"), 0),
            "_atexit": (self._register, 1),
            "___cxa_atexit": (self._register, 2),
            "_mprotect": (self._protect, 3),
            "_memcpy": (self._copy, 3),
            "_memmove": (self._copy, 3),
            "_memset": (self._fill, 3),
            "_bzero": (self._clear, 2),
            "___bzero": (self._clear, 2),
            "_strlen": (lambda text: len(self._string(text)), 1),
        }
        exports = {
            name: Export(process.host(partial(self._call, *function)))
            for name, function in functions.items()
        }
        if lacking := sorted(others - set(exports)):
            abstain(f"the model of libSystem lacks {lacking[0]}")
        self.module = Module("libSystem.tbd", None, 0, exports)

    def _call(self, function: Callable[..., int | None], count: int) -> int | None:
        return function(*map(self._process.argument, range(count)))

    def exit(self, status: int) -> NoReturn:
        while self._at_exit:
            self._process.machine.call(*self._at_exit.pop())
        raise Ended(Ending("exit", status & 0xFF))

    def _register(self, function: int, argument: int = 0) -> int:
        self._at_exit.append((function, argument))
        return 0

    def _write(self, stream: int, address: int, size: int) -> int:
        return size if self._process.write(stream & 0xFFFFFFFF, address, size) else -1

    def _string(self, address: int) -> bytes:
        text = bytearray()
        while (byte := self._memory.read(address + len(text), 1)) != b"\0":
            text += byte
        return bytes(text)

    def _puts(self, text: int) -> int:
        self._process.write(1, text, len(self._string(text)))
        self._process.streams[1] += b"\n"
        return 0

    def _protect(self, address: int, size: int, protection: int) -> int:
        page = PAGE_SIZES[self._process.machine.cpu.arch.name]
        if address % page or not self._memory.at(address):
            return -1
        self._memory.protect(address, size + -size % page, protection & 7)
        return 0

    def _copy(self, to: int, source: int, size: int) -> int:
        self._memory.write(to, self._memory.read(source, _bounded(size)))
        return to

    def _fill(self, to: int, byte: int, size: int) -> int:
        self._memory.write(to, bytes([byte & 0xFF]) * _bounded(size))
        return to

    def _clear(self, to: int, size: int) -> int:
        return self._fill(to, 0, size)


def _bounded(size: int) -> int:
    if size > _LARGEST_COPY:
        abstain(f"it asks the system to write {size} bytes at once")
    return size
