"""The records that describe how to run a CPU's programs. Each module in `cpus` fills them in."""

import platform
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol

from typing_extensions import TypeVar

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.image import Image
from linkmodel.load.module import TOP

Callback = Callable[[], None]
Emulator = TypeVar("Emulator", default=Any)
"""The type of the emulated machine, which is a parameter because `Machine` depends on this
module."""


class BadAddress(Exception):
    """The program has no memory at this address, or lacks the permission for the access."""


class Debuggee(Protocol):
    """A stopped program, emulated or real."""

    cpu: "RuntimeCpu"

    def get(self, register: str) -> int: ...

    def word(self, address: int) -> int:
        """Raises BadAddress."""

    def is_writable(self, address: int) -> bool: ...

    def set_word(self, address: int, value: int) -> None: ...

    def trap(self, address: int, callback: Callback) -> None:
        """Call back each time the instruction there is about to run."""

    def untrap(self, address: int, callback: Callback) -> None: ...


def on_return(program: Debuggee, action: Callback) -> None:
    """Call this at a function's first instruction. `action` is called once, when that call
    returns."""
    address, sp = program.cpu.return_point(program)

    def returned() -> None:
        if program.get(program.cpu.sp) == sp:  # This tells the frames of a recursion apart.
            program.untrap(address, returned)
            action()

    program.trap(address, returned)


class Linux(NamedTuple, Generic[Emulator]):
    """The kernel's interface on a CPU."""

    platform: str
    """As `uname -m` gives it."""
    address_limit: int
    pie_base: int
    system_calls: Mapping[int, str]
    number: str
    """The register that holds a system call's number."""
    arguments: tuple[str, ...]
    own_calls: Mapping[str, Callable[[Emulator, int, int], int]]
    """The system calls that only this CPU has."""
    pack_stat: Callable[[int, int, int], bytes]
    """A `struct stat` from an inode number, a mode and a size."""
    sigaction_size: int
    hwcap: int = 0
    """AT_HWCAP, for a CPU whose programs cannot query its features themselves."""
    reads_imply_execution: bool = False
    """Whether Linux makes readable pages executable in a program that lacks PT_GNU_STACK."""
    checks_class: bool = False
    """Whether `execve` looks at e_ident[EI_CLASS], and not at e_machine alone."""


class LoaderCalls(NamedTuple, Generic[Emulator]):
    """The calling conventions between a program and its dynamic loader."""

    resolver_request: Callable[[Debuggee], tuple[int, int]]
    """At the lazy resolver's first instruction: the link map, and the index in DT_JMPREL."""
    resolver_frame: int
    """How many bytes the PLT has pushed by then."""
    tls_index: str
    """The register with `__tls_get_addr`'s argument."""
    descriptor_function: bytes
    """Code that returns a TLS descriptor's second word."""
    set_thread_pointer: Callable[[Emulator, int], None]
    finaliser: str
    """The register in which a program is handed the function to call as it exits."""
    global_pointer: tuple[str, str] | None = None
    """A register, and the program's symbol that the loader points it at."""
    saved_register: str | None = None
    """A register that the PLT pushes last, and that the resolver must restore."""


class Debugging(NamedTuple):
    """For ptrace, on a host of this CPU."""

    registers: tuple[str, ...]
    """The words of NT_PRSTATUS, in order."""
    system_call: str
    """The register that still has a system call's number when it returns."""
    breakpoint: bytes
    breakpoint_advance: int = 0
    """How far past a breakpoint the pc is when it has been hit."""
    set_hardware_breakpoints: Callable[[int, Sequence[int]], None] | None = None
    """Takes a process id and all the addresses to stop at. Raises OSError if they are too many."""


class Core(NamedTuple, Generic[Emulator]):
    """A processor that runs firmware, with no kernel. Its fields replace those of the
    `RuntimeCpu`."""

    unicorn: tuple[int, ...]
    reset: Callable[[Emulator, int], None]
    """Resets the core, given the boot address, once flash is programmed. It sets the pc, perhaps
    from a vector table, and raises a fault if a vector is bad."""
    interrupt: Callable[[Emulator, int], None]
    """Enter the program's handler for an exception, or return from one, or raise a fault."""
    invalid_instruction: Callable[[Emulator], None]
    prepare: Callable[[Emulator], None] = lambda machine: None
    registers: Mapping[str, int] = {}
    """The registers that only this core has."""

    def in_place_of(self, cpu: "RuntimeCpu[Emulator]") -> "RuntimeCpu[Emulator]":
        return replace(
            cpu,
            unicorn=self.unicorn,
            registers={**cpu.registers, **self.registers},
            prepare=self.prepare,
            interrupt=self.interrupt,
            invalid_instruction=self.invalid_instruction,
        )


@dataclass(frozen=True, eq=False)
class RuntimeCpu(Generic[Emulator]):
    arch: Arch
    unicorn: tuple[int, ...]
    """Unicorn's architecture and mode, and its CPU model if that is not the default."""
    registers: Mapping[str, int]
    """Unicorn's numbers by name."""
    pc: str
    sp: str
    result: str
    arguments: tuple[str, ...]
    """The registers of a function's first arguments."""
    nop: bytes

    prepare: Callable[[Emulator], None]
    """Put a new machine into the state of a user's process, and hook its system calls."""
    inspect: Callable[[Emulator, int, bytes], None] | None
    """Given code that is about to run for the first time, trap what Unicorn would get wrong."""
    interrupt: Callable[[Emulator, int], None]
    invalid_instruction: Callable[[Emulator], None]
    push_return: Callable[[Emulator, int, Sequence[int]], None]
    """Set up a call that returns to this address, with the arguments that have no register."""
    return_point: Callable[[Debuggee], tuple[int, int]]
    """At a function's first instruction: the pc and sp with which it will have returned."""

    linux: Linux[Emulator]
    loader: LoaderCalls[Emulator]
    debugging: Debugging
    qemu: tuple[str, ...]
    """The command of qemu-user."""
    tag_bits: int = 0
    """The bits of an address that the CPU ignores, and Unicorn does not."""
    after_watched_access: Callable[[Emulator], None] | None = None
    """Undoes any harm that Unicorn does when it calls a hook for an access to memory."""
    state: Callable[[Debuggee], int] = lambda program: 0
    """The instruction set's state bit, such as Thumb's, to add to the pc. See
    `linkmodel.arch.states`."""
    cores: Mapping[str, Core[Emulator]] = field(default_factory=dict)
    """The cores that a spec's board may have, by name. The first is the default."""

    @property
    def is_host(self) -> bool:
        return (platform.system(), platform.machine()) == ("Linux", self.linux.platform)

    @property
    def system_root(self) -> Path:
        """The folder with this CPU's system libraries. A file that it lacks is looked for under
        `/`."""
        return TOP if self.is_host else _cross_root(self.arch)

    def lacks_loader_of(self, image: Image) -> bool:
        """Whether the program names this CPU's ld.so, and that is not installed."""
        name = self.arch.interpreter
        paths = (self.system_root / name.lstrip("/"), Path(name))
        return image.interpreter == name and not any(path.exists() for path in paths)


@cache
def _cross_root(arch: Arch) -> Path:
    """A loader works only with its own libc. It searches the multiarch folder first, so if that has
    a libc, the host's root must be used."""
    if Path("/lib", arch.multiarch, "libc.so.6").exists():
        return TOP
    usual = Path("/usr", arch.triple)
    if (usual / arch.interpreter.lstrip("/")).exists():
        return usual
    if compiler := shutil.which(f"{arch.triple}-gcc"):
        said = subprocess.run([compiler, "-print-sysroot"], capture_output=True, text=True).stdout
        return (TOP / said.strip()).resolve()
    return TOP
