"""Dispatching the few Linux system calls that loaders and small programs need.

At any other call the emulator abstains: it ends the run, and says that it cannot tell the result.
Returning ENOSYS would send the program down a path that it does not take on a real system.
"""

import errno
from collections.abc import Callable
from functools import partial

from linkspec.run.cpu import BadAddress
from linkspec.run.emulator.file_calls import FileCalls
from linkspec.run.emulator.files import Files
from linkspec.run.emulator.memory_calls import MemoryCalls
from linkspec.run.emulator.process_calls import ProcessCalls
from linkspec.run.launch import Launch
from linkspec.run.machine import Machine, abstain


class SystemCalls:
    def __init__(self, machine: Machine, launch: Launch, files: Files) -> None:
        self._machine = machine
        self.files = FileCalls(machine, launch, files)
        self.memory = MemoryCalls(machine, self.files)
        self.process = ProcessCalls(machine)
        self.listeners: list[Callable[[str], None]] = []
        """Each is called with the name of every system call, once that has been carried out."""
        machine.on_system_call = self._serve

    def _serve(self) -> None:
        machine, cpu = self._machine, self._machine.cpu
        number = machine.get(cpu.linux.number)
        name = cpu.linux.system_calls.get(number, str(number))
        handler, count = self._handler(name)
        try:
            result = handler(*map(machine.get, cpu.linux.arguments[:count]))
        except BadAddress:
            result = -errno.EFAULT
        except OSError as error:
            result = -(error.errno or errno.EIO)
        machine.set(cpu.result, result)
        for listener in self.listeners:
            listener(name)

    def _handler(self, name: str) -> tuple[Callable[..., int], int]:
        """The function that serves a call, and how many arguments it takes."""
        if own := self._machine.cpu.linux.own_calls.get(name):
            return partial(own, self._machine), 2
        for group in (self.files, self.memory, self.process):
            if method := getattr(group, name, None):
                return method, method.__code__.co_argcount - 1
        return abstain(f"it makes the system call {name}")
