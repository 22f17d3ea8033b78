"""What Linux's `execve` does with an ELF program: check it, map its segments and build its stack.

The kernel maps whole pages of the file, so bytes next to a segment are loaded too, and where two
segments share a page the later one decides its contents and permissions. An emulator that loads
exact bytes would run programs that the kernel cannot.
"""

import os
import stat
from collections.abc import Mapping
from typing import NoReturn

from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import ET, PF, PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import align_down, align_up, encode_name
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkspec.run.cpu import RuntimeCpu
from linkspec.run.cpus import cpu_for
from linkspec.run.emulator.files import LARGEST_FILE
from linkspec.run.launch import Launch
from linkspec.run.machine import Machine
from linkspec.run.memory import EXECUTE, READ, WRITE, Memory
from linkspec.run.trace import Ended, Ending

STACK_SIZE = 8 << 20
MMAP_GAP = 128 << 20
"""Between the top of the stack and the mappings whose place the kernel chooses."""
PATH_MAX = 4096
AT_PHDR, AT_PHENT, AT_PHNUM, AT_PAGESZ, AT_BASE, AT_FLAGS, AT_ENTRY = range(3, 10)
AT_UID, AT_EUID, AT_GID, AT_EGID, AT_PLATFORM, AT_HWCAP = range(11, 17)
AT_CLKTCK, AT_SECURE, AT_RANDOM, AT_EXECFN = 17, 23, 25, 31


def refuse(reason: str) -> NoReturn:
    raise Ended(Ending("refused", reason))


def protection(flags: int) -> int:
    """The PROT_ bits for a segment's flags."""
    return sum(bit for flag, bit in ((PF.R, READ), (PF.W, WRITE), (PF.X, EXECUTE)) if flags & flag)


def reads_imply_execution(cpu: RuntimeCpu, image: Image) -> bool:
    return cpu.linux.reads_imply_execution and image.segment(PT.GNU_STACK) is None


def read_program(launch: Launch) -> Image | Ending:
    """The program's image, or the ending that any attempt to run it would have.

    A linker under test can write anything. Linux would hand a script to a shell, and a symbolic
    link could name any program on the host. So only a regular ELF file is ever run."""
    try:
        status = os.lstat(path := f"{launch.folder}/{launch.program}")
        if not stat.S_ISREG(status.st_mode):
            return Ending("refused", f"{launch.program} is not a regular file")
        if status.st_size > LARGEST_FILE:
            return Ending("abstained", f"it is larger than {LARGEST_FILE >> 20} MiB")
        with open(path, "rb", buffering=0) as file:
            image = read_image(launch.program, file.readall())
        cpu_for(image)  # It must be for a CPU that can be run.
    except OSError as error:
        return Ending("refused", f"{launch.program}: {error.strerror}")
    except UnsupportedFormat as error:
        return Ending("abstained", str(error))
    except FormatError as error:
        return Ending("refused", str(error))
    return image


def check_headers(image: Image) -> None:
    if image.header.phnum * image.elf.phdr.size > 1 << 16:
        refuse(f"{image.name} has too many program headers")
    if not image.loads:
        refuse(f"{image.name} has no loadable segment")
    if interp := image.segment(PT.INTERP):
        path = image.contents(interp)
        if not 2 <= interp.filesz == len(path) <= PATH_MAX or path[-1]:
            refuse(f"the interpreter's name in {image.name} is not a string")


def choose_base(machine: Machine, image: Image, is_main: bool) -> int:
    """A base that has just the alignment that the file asks for, and no more.

    The kernel's base is random, so a file that needs more alignment than it asks for works only by
    luck. Here it always fails."""
    if image.header.type == ET.EXEC:
        return 0
    page = machine.memory.page_size
    alignment = max([page, *(s.align for s in image.loads if s.align.bit_count() == 1)])
    low = align_down(image.loads[0].vaddr, alignment)
    size = max(s.end for s in image.loads) - low
    if size + 2 * alignment > machine.cpu.linux.address_limit - machine.cpu.linux.pie_base:
        refuse(f"{image.name} does not fit in the address space")
    if is_main:
        return (align_down(machine.cpu.linux.pie_base, alignment) | alignment) - low
    top = machine.cpu.linux.address_limit - MMAP_GAP
    return machine.memory.free_range(size + alignment, top, 2 * alignment) + alignment - low


def map_file(
    memory: Memory, start: int, size: int, allowed: int, data: bytes, path: str, offset: int
) -> None:
    backed = min(size, align_up(max(len(data) - offset, 0), memory.page_size))
    if backed:
        memory.map(start, backed, allowed, memoryview(data)[offset:][:backed], path, offset)
    if backed < size:
        rest = (start + backed, size - backed, allowed)
        memory.map(*rest, path=path, offset=offset + backed, past_file=True)


def map_image(machine: Machine, image: Image, path: str, base: int) -> None:
    memory, page = machine.memory, machine.memory.page_size
    for load in image.loads:
        where = f"the segment at {load.vaddr:#x} in {image.name}"
        start = align_down(base + load.vaddr, page)
        file_end, end = base + load.vaddr + load.filesz, align_up(base + load.end, page)
        if start < page or end > machine.cpu.linux.address_limit:
            refuse(f"{where} lies outside a program's address space")
        if load.filesz:
            if (load.vaddr - load.offset) % page:
                refuse(f"{where} and its file offset differ within a page")
            size, offset = align_up(file_end, page) - start, align_down(load.offset, page)
            map_file(memory, start, size, protection(load.flags), image.data, path, offset)
            start += size
            # The rest of the last page is cleared whole, but only if the segment is writable.
            if load.memsz > load.filesz and load.flags & PF.W:
                memory.write(file_end, bytes(start - file_end))
        if start < end:
            memory.map(start, end - start, READ | WRITE | protection(load.flags) & EXECUTE)


def build_stack(
    machine: Machine, launch: Launch, image: Image, base: int, interpreter_base: int = 0
) -> None:
    """Map the stack, and leave the stack pointer at argc, with argv, envp and auxv above it."""
    stack = image.segment(PT.GNU_STACK)
    top = machine.cpu.linux.address_limit
    allowed = READ | WRITE | (protection(stack.flags) & EXECUTE if stack else 0)
    machine.memory.map(top - STACK_SIZE, STACK_SIZE, allowed)
    word, contents = machine.cpu.arch.word_size, bytearray()

    def push(data: bytes) -> int:
        contents[:0] = data
        return top - len(contents)

    def push_all(texts: list[str]) -> list[int]:
        return [push(encode_name(text) + b"\0") for text in reversed(texts)][::-1]

    push(bytes(word))
    platform, path = push_all([machine.cpu.linux.platform, launch.argv[0]])
    envp = push_all([f"{name}={value}" for name, value in launch.env.items()])
    argv = push_all(list(launch.argv))
    auxv: Mapping[int, int] = {
        AT_PHDR: base + _program_headers(image),
        AT_PHENT: image.elf.phdr.size,
        AT_PHNUM: image.header.phnum,
        AT_PAGESZ: machine.memory.page_size,
        AT_BASE: interpreter_base,
        AT_ENTRY: base + image.header.entry,
        **dict.fromkeys((AT_FLAGS, AT_SECURE), 0),
        **dict.fromkeys((AT_UID, AT_EUID, AT_GID, AT_EGID), 1000),
        AT_HWCAP: machine.cpu.linux.hwcap,
        AT_CLKTCK: 100,
        AT_PLATFORM: platform,
        AT_EXECFN: path,
        AT_RANDOM: push(bytes(range(0x41, 0x51))),
    }
    words = [len(argv), *argv, 0, *envp, 0, *(n for pair in auxv.items() for n in pair), 0, 0]
    push(bytes((top - len(contents) - len(words) * word) % 16))
    sp = push(b"".join((value % (1 << 8 * word)).to_bytes(word, "little") for value in words))
    machine.memory.write(sp, bytes(contents))
    machine.sp = sp


def _program_headers(image: Image) -> int:
    """The address of the program headers, by the PT_LOAD that holds them. The kernel ignores
    PT_PHDR."""
    offset = image.header.phoff
    holders = [s for s in image.loads if s.offset <= offset < s.offset + s.filesz]
    return holders[-1].vaddr + offset - holders[-1].offset if holders else 0
