"""Repairs a submission's output so that the audit can read it, without changing what Linux
loads."""

from contextlib import suppress
from dataclasses import replace

from linkmodel.arch.read import read_image
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import ET, PT
from linkmodel.formats.elf.elf_class import EI_CLASS, EI_DATA, class_of, read_header, with_header
from linkmodel.formats.elf.records import ELFDATA2LSB, Segment, align_up, as_records
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.audit.segments.header import OUTPUT
from linkspec.backends.elf.audit.segments.program_headers import describe
from linkspec.results import Finding, Harm
from linkspec.run.cpus import CPUS

_MOST_UNUSABLE = 1 << 28


def readable(data: bytes, arch: Arch, findings: list[Finding]) -> bytes:
    """Repair a file that Linux runs but the reader rejects, and record that as a fault of form."""
    if _is_readable(data):
        return data
    for mend in (_with_right_ident, _with_segments_in_the_file):
        with suppress(FormatError):
            mended, finding = mend(data, arch)
            if _is_readable(mended):
                findings.append(replace(finding, harm=Harm.FORM))
                return mended
    return data


def _with_right_ident(data: bytes, arch: Arch) -> tuple[bytes, Finding]:
    """Repair e_ident. The kernel ignores the byte order there, and on most CPUs the class."""
    ident, old = bytes([arch.elf.number, ELFDATA2LSB]), data[EI_CLASS : EI_DATA + 1]
    mended = data[:EI_CLASS] + ident + data[EI_DATA + 1 :]
    is_refused = old[:1] != ident[:1] and CPUS[arch.name].linux.checks_class
    if is_refused or read_header(OUTPUT, mended).type != ET.EXEC:
        raise FormatError("it is not loaded with that e_ident")
    message = f"e_ident[EI_CLASS] and e_ident[EI_DATA] are {old.hex(' ')}, not {ident.hex(' ')}"
    return mended, Finding("structure.header", message, kind="ident")


def _with_segments_in_the_file(data: bytes, arch: Arch) -> tuple[bytes, Finding]:
    """Repair segments that run past the end of the file.

    The rest of the file's last page reads as zeros. Later pages are mapped but unusable, which is
    harmless unless the kernel must clear one of them, or they replace another segment's pages."""
    header = read_header(OUTPUT, data)
    record = class_of(header).phdr
    table = slice(header.phoff, header.phoff + header.phnum * record.size)
    if table.stop > len(data):
        raise FormatError("the kernel reads the program headers from the file itself")
    segments = as_records(Segment, record.iter_unpack(data[table]))
    loads = [segment for segment in segments if segment.type == PT.LOAD]
    mended = bytearray(data.ljust(align_up(len(data), arch.page_size), b"\0"))
    for number, load in enumerate(segments):
        size = len(mended) - load.offset
        is_last = all(other is load or other.end <= load.vaddr for other in loads)
        if load in loads and is_last and 0 < size < load.filesz == load.memsz <= _MOST_UNUSABLE:
            segments[number] = load._replace(filesz=size, memsz=size)
    mended[table] = b"".join(record.pack(*segment) for segment in segments)
    long = next((load for load in loads if load.offset + load.filesz > len(data)), None)
    if long is None:
        raise FormatError("every segment is within the file")
    message = f"{describe(long)} has p_filesz {long.filesz:#x}, which runs past the file's end"
    details = (f"its p_offset is {long.offset:#x}, and the file has {len(data):#x} bytes",)
    return bytes(mended), Finding("structure.segments", message, details, kind="end")


def _is_readable(data: bytes) -> bool:
    try:
        read_image(OUTPUT, data)
    except FormatError:
        return False
    return True


def without_tables(data: bytes) -> bytes:
    """Drop the section headers, so that garbage in them costs no points."""
    try:
        is_object = read_header(OUTPUT, data).type == ET.REL
    except FormatError:
        return data
    return data if is_object else with_header(data, shoff=0, shnum=0, shstrndx=0)
