"""The parts of Windows that an emulated program gets: the calling convention and some kernel32."""

from collections.abc import Callable
from dataclasses import replace
from typing import NoReturn

from unicorn import x86_const

from linkmodel.formats.elf.records import align_down, align_up, decode_name
from linkmodel.pe.loader import Loader, LoadFailed
from linkspec.facts.pe import SYSTEM_DLL
from linkspec.run.cpus import CPUS
from linkspec.run.freestanding.process import BareProcess
from linkspec.run.machine import Machine, abstain
from linkspec.run.memory import EXECUTE, READ, WRITE
from linkspec.run.trace import Ended, Ending

_LINUX_CPU = CPUS["x86_64"]
_VECTORS = {f"xmm{n}": getattr(x86_const, f"UC_X86_REG_XMM{n}") for n in range(16)}
_ACCESS = {"R": READ, "W": WRITE, "X": EXECUTE}

# Machine.call leaves a red zone above the return address, which serves as the home space.
WINDOWS_CPU = replace(
    _LINUX_CPU, arguments=("rcx", "rdx", "r8", "r9"), registers={**_LINUX_CPU.registers, **_VECTORS}
)
THREAD_BLOCK = range(0x7FFE_0000_0000, 0x7FFE_0001_0000)
"""The thread environment block, at `gs`. The model has none, so a program that reads it is not
judged."""
_HANDLE = 0x7FFE_0001_0000
_STREAMS = {0xFFFFFFF5: 1, 0xFFFFFFF4: 2}
"""STD_OUTPUT_HANDLE and STD_ERROR_HANDLE, with the handles that GetStdHandle returns for them."""
_PROTECTIONS = {1: 0, 2: READ, 4: READ | WRITE, 0x20: READ | EXECUTE, 0x40: READ | WRITE | EXECUTE}
_DWORD = 0xFFFFFFFF


class EmulatedSpace:
    """The emulator's memory, as the `AddressSpace` that the model's loader uses."""

    def __init__(self, machine: Machine) -> None:
        self._memory = machine.memory

    def is_free(self, span: range) -> bool:
        return not self._memory.within(span.start, span.stop)

    def map(self, address: int, size: int, permissions: str, data: bytes) -> None:
        self._memory.map(address, size, sum(_ACCESS[letter] for letter in permissions), data)

    def patch(self, address: int, size: int, change: Callable[[int], int]) -> None:
        old = int.from_bytes(self._memory.read(address, size, needs=0), "little")
        self._memory.write(address, (change(old) % (1 << 8 * size)).to_bytes(size, "little"), 0)


class Kernel32:
    def __init__(self, process: BareProcess, loader: Callable[[], Loader]) -> None:
        self._process, self._memory, self._loader = process, process.memory, loader
        functions: dict[str, Callable[[], int]] = {
            "ExitProcess": lambda: self.exit(process.argument(0)),
            "GetModuleHandleA": self._module_handle,
            "GetProcAddress": self._procedure_address,
            "GetStdHandle": lambda: _STREAMS.get(process.argument(0) & _DWORD, -1),
            "LoadLibraryA": self._load_library,
            "VirtualProtect": self._protect,
            "WriteFile": self._write,
        }
        self.addresses = {name: process.host(function) for name, function in functions.items()}

    def find(self, dll: str, wanted: str | int) -> int | None:
        if dll.lower() != SYSTEM_DLL:
            return None
        if wanted not in self.addresses:
            abstain(f"the model's {SYSTEM_DLL} lacks {wanted}")
        return self.addresses[str(wanted)]

    def exit(self, status: int) -> NoReturn:
        self._loader().detach()
        raise Ended(Ending("exit", status & 0xFF))

    def complain(self, failure: LoadFailed) -> None:
        self._process.streams[2] += f"{failure}\n".encode(errors="replace")

    def _dll(self) -> str:
        name = decode_name(self._memory.string(self._process.argument(0)))
        return name if "." in name else f"{name}.dll"

    def _module_handle(self) -> int:
        modules = self._loader().modules
        if not self._process.argument(0):
            return next(iter(modules.values())).base
        if (name := self._dll().lower()) == SYSTEM_DLL:
            return _HANDLE
        return modules[name].base if name in modules else 0

    def _load_library(self) -> int:
        loader, name = self._loader(), self._dll()
        if name.lower() == SYSTEM_DLL:
            return _HANDLE
        before = len(loader.modules)
        try:
            module = loader.load(name)
            loader.attach()
        except LoadFailed as failure:
            if len(loader.modules) > before:
                abstain(f"the model cannot unload what a failed LoadLibrary has mapped: {failure}")
            self.complain(failure)
            return 0
        return module.base

    def _procedure_address(self) -> int:
        loader, handle, name = self._loader(), self._process.argument(0), self._process.argument(1)
        wanted = name if name <= 0xFFFF else decode_name(self._memory.string(name))
        dlls = {module.base: module.name for module in loader.modules.values()}
        if (dll := SYSTEM_DLL if handle == _HANDLE else dlls.get(handle)) is None:
            return 0
        try:
            address = loader.find(dll, wanted)
            loader.attach()
        except LoadFailed as failure:
            self.complain(failure)
            return 0
        return address

    def _protect(self) -> int:
        address, size, new, old = map(self._process.argument, range(4))
        page, region = self._memory.page_size, self._memory.at(address)
        if new & _DWORD not in _PROTECTIONS:
            abstain(f"it asks for the page protection {new & _DWORD:#x}")
        if region is None:
            return 0
        before = next((n for n, bits in _PROTECTIONS.items() if bits == region.protection), 0)
        self._memory.write(old, before.to_bytes(4, "little"))
        start, end = align_down(address, page), align_up(address + size, page)
        self._memory.protect(start, end - start, _PROTECTIONS[new & _DWORD])
        return 1

    def _write(self) -> int:
        handle, address, size, count = map(self._process.argument, range(4))
        if not self._process.write(handle, address, size & _DWORD):
            return 0
        if count:
            self._memory.write(count, (size & _DWORD).to_bytes(4, "little"))
        return 1
