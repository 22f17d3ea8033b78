"""What running must know of a CPU and of Linux on it. One module a CPU fills in this record."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from linkmodel.arch.table import Arch

if TYPE_CHECKING:
    from linkspec.run.machine import Machine

Callback = Callable[[], None]


class BadAddress(Exception):
    """The program has no such memory."""


class Debuggee(Protocol):
    """A stopped program, emulated or real."""

    cpu: "Cpu"

    def get(self, register: str) -> int: ...

    def word(self, address: int) -> int:
        """Raises BadAddress."""

    def trap(self, address: int, callback: Callback) -> None:
        """Call back each time the instruction there is about to run."""

    def untrap(self, address: int, callback: Callback) -> None: ...


@dataclass(frozen=True, eq=False)
class Cpu:
    arch: Arch
    unicorn: tuple[int, int]
    """Unicorn's architecture and mode."""
    registers: Mapping[str, int]
    """Unicorn's numbers by name."""
    pc: str
    sp: str
    result: str
    arguments: tuple[str, ...]

    prepare: Callable[["Machine"], None]
    """Put a new machine into the state of a Linux process, and hook its system calls."""
    inspect: Callable[["Machine", int, bytes], None]
    """Given code that is about to run for the first time, trap what Unicorn would get wrong."""
    interrupt: Callable[["Machine", int], None]
    invalid_instruction: Callable[["Machine"], None]
    push_return: Callable[["Machine", int], None]
    """Set up a call that returns to this address."""
    return_point: Callable[[Debuggee], tuple[int, int]]
    """At a function's first instruction: the pc and sp with which it will have returned."""

    reserved_words: int
    link_map_word: int
    resolver_word: int
    resolver_request: Callable[[Debuggee], tuple[int, int]]
    """At the lazy resolver's first instruction: the link map, and the index in DT_JMPREL."""

    system_calls: Mapping[int, str]
    system_call_number: str
    system_call_arguments: tuple[str, ...]
    own_system_calls: Mapping[str, Callable[["Machine", int, int], int]]
    """Those that only this CPU has."""
    pack_stat: Callable[[int, int, int], bytes]
    """A `struct stat` from an inode number, a mode and a size."""
    platform: str
    """As AT_PLATFORM and `uname -m` give it."""
    address_limit: int
    pie_base: int

    ptrace_registers: tuple[str, ...]
    """The words of NT_PRSTATUS, in order."""
    ptrace_system_call: str
    """The register that still has a system call's number when it returns."""
    breakpoint: bytes
    breakpoint_advance: int
    """How far past a breakpoint the pc is when it has been hit."""
