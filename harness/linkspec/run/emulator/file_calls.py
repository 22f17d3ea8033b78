"""The system calls on files: enough for a loader to read libraries, and for a program to print."""

import errno
import os
import stat
from dataclasses import dataclass
from itertools import count
from struct import Struct

from linkmodel.arch.immediate import signed
from linkmodel.formats.elf.records import decode_name, encode_name
from linkspec.run.emulator.files import File, Files
from linkspec.run.launch import Launch
from linkspec.run.machine import Machine, abstain
from linkspec.run.trace import Ended, Ending

AT_FDCWD, AT_EMPTY_PATH = -100, 0x1000
O_CHANGES = 0o3 | 0o100 | 0o1000  # O_WRONLY or O_RDWR, O_CREAT, O_TRUNC
F_SETFD = 2
TERMINAL_REQUESTS = range(0x5401, 0x5415)
OPEN_LIMIT = 1024
STATX = Struct("<II8xI8xH2xQQQ84xI112x")
"""Mask, block size, links, mode, inode, size, blocks and device: the same on every CPU."""
STATX_BASIC_STATS = 0x7FF


def as_int(register: int) -> int:
    """An `int` argument fills only half of its register."""
    return signed(register, 32)


def failure(number: int) -> OSError:
    return OSError(number, os.strerror(number))


@dataclass
class OpenFile:
    file: File
    position: int = 0
    output: bytearray | None = None


class FileCalls:
    """Each public method is the system call of its name, and fails by raising OSError."""

    def __init__(self, machine: Machine, launch: Launch, files: Files) -> None:
        self._machine, self._memory = machine, machine.memory
        self._launch, self._files = launch, files
        self.stdout, self.stderr = bytearray(), bytearray()
        streams = enumerate((None, self.stdout, self.stderr))
        self._open = {n: OpenFile(File("", b""), output=stream) for n, stream in streams}

    def descriptor(self, number: int) -> OpenFile:
        if as_int(number) not in self._open:
            raise failure(errno.EBADF)
        return self._open[as_int(number)]

    def _name(self, folder: int, address: int) -> str:
        name = decode_name(self._memory.string(address))
        if as_int(folder) == AT_FDCWD or name.startswith("/"):
            return name
        return os.path.join(self.descriptor(folder).file.path, name)

    def openat(self, folder: int, name: int, flags: int) -> int:
        if flags & O_CHANGES:
            abstain("it opens a file for writing")
        file = self._files.find(self._name(folder, name))
        number = next(n for n in count() if n not in self._open)
        if number >= OPEN_LIMIT:
            raise failure(errno.EMFILE)
        self._open[number] = OpenFile(file)
        return number

    def open(self, name: int, flags: int) -> int:
        return self.openat(AT_FDCWD, name, flags)

    def close(self, number: int) -> int:
        self.descriptor(number)
        del self._open[as_int(number)]
        return 0

    def access(self, name: int, mode: int) -> int:
        return self.faccessat(AT_FDCWD, name, mode)

    def faccessat(self, folder: int, name: int, mode: int) -> int:
        self._files.find(self._name(folder, name))
        if as_int(mode) & ~os.R_OK:
            abstain("it asks whether it may write or run a file")
        return 0

    def pread64(self, number: int, buffer: int, size: int, offset: int) -> int:
        file = self.descriptor(number).file
        if file.is_folder:
            raise failure(errno.EISDIR)
        data = file.data[offset : offset + size]
        self._memory.write(buffer, data)
        return len(data)

    def read(self, number: int, buffer: int, size: int) -> int:
        opened = self.descriptor(number)
        done = self.pread64(number, buffer, size, opened.position)
        opened.position += done
        return done

    def lseek(self, number: int, offset: int, whence: int) -> int:
        return self._seek(number, signed(offset, 8 * self._machine.cpu.arch.word_size), whence)

    def llseek(self, number: int, high: int, low: int, result: int, whence: int) -> int:
        position = self._seek(number, signed(high << 32 | low, 64), whence)
        self._memory.write(result, position.to_bytes(8, "little"))
        return 0

    def _seek(self, number: int, offset: int, whence: int) -> int:
        opened = self.descriptor(number)
        if as_int(whence) not in range(3) or (opened.output is not None and (offset or not whence)):
            abstain("it seeks in a way that only a real file allows")
        position = offset + (0, opened.position, len(opened.file.data))[as_int(whence)]
        if position < 0:
            raise failure(errno.EINVAL)
        opened.position = position
        return position

    def write(self, number: int, buffer: int, size: int) -> int:
        output, limits = self.descriptor(number).output, self._machine.limits
        if output is None:
            raise failure(errno.EBADF)
        output += self._memory.read(buffer, min(size, limits.output + 1))
        if len(output) > limits.output:
            del output[limits.output :]
            raise Ended(Ending("stopped", limits.too_loud))
        return size

    def writev(self, number: int, vector: int, length: int) -> int:
        if length > OPEN_LIMIT:
            raise failure(errno.EINVAL)
        size = self._machine.cpu.arch.word_size
        words = [self._machine.word(vector + n * size) for n in range(2 * length)]
        return sum(self.write(number, *words[n : n + 2]) for n in range(0, len(words), 2))

    def _status(self, file: File) -> tuple[int, int, int]:
        # A loader takes two files with one inode number for the same library.
        inode = 2 + list(self._files.opened).index(file.path) if file.path else 1
        return inode, (stat.S_IFDIR if file.is_folder else stat.S_IFREG) | 0o555, len(file.data)

    def _describe(self, file: File, buffer: int) -> int:
        self._memory.write(buffer, self._machine.cpu.linux.pack_stat(*self._status(file)))
        return 0

    def _file_at(self, folder: int, name: int, flags: int) -> File:
        if flags & AT_EMPTY_PATH and not self._memory.string(name):
            return self.descriptor(folder).file
        return self._files.find(self._name(folder, name))

    def statx(self, folder: int, name: int, flags: int, _mask: int, buffer: int) -> int:
        inode, mode, size = self._status(self._file_at(folder, name, flags))
        fields = (STATX_BASIC_STATS, 4096, 1, mode, inode, size, -(-size // 512), 1)
        self._memory.write(buffer, STATX.pack(*fields))
        return 0

    def fstat(self, number: int, buffer: int) -> int:
        return self._describe(self.descriptor(number).file, buffer)

    def newfstatat(self, folder: int, name: int, buffer: int, flags: int) -> int:
        return self._describe(self._file_at(folder, name, flags), buffer)

    def stat(self, name: int, buffer: int) -> int:
        return self.newfstatat(AT_FDCWD, name, buffer, 0)

    def readlinkat(self, folder: int, name: int, buffer: int, size: int) -> int:
        """Only /proc/self/exe is supported, which a loader reads to find $ORIGIN."""
        if self._name(folder, name) != "/proc/self/exe":
            abstain("it reads a symbolic link")
        path = encode_name(str(self._launch.path))[:size]
        self._memory.write(buffer, path)
        return len(path)

    def readlink(self, name: int, buffer: int, size: int) -> int:
        return self.readlinkat(AT_FDCWD, name, buffer, size)

    def getcwd(self, buffer: int, size: int) -> int:
        path = encode_name(f"{self._launch.folder}\0")
        if len(path) > size:
            raise failure(errno.ERANGE)
        self._memory.write(buffer, path)
        return len(path)

    def ioctl(self, number: int, request: int) -> int:
        self.descriptor(number)
        if as_int(request) not in TERMINAL_REQUESTS:
            abstain(f"it calls ioctl({as_int(request):#x})")
        raise failure(errno.ENOTTY)

    def fcntl(self, number: int, command: int) -> int:
        self.descriptor(number)
        if as_int(command) != F_SETFD:
            abstain(f"it calls fcntl({as_int(command)})")
        return 0
