"""The conditions that every image must meet for Windows to map it."""

from collections.abc import Iterator

from linkmodel.formats.elf.records import align_up
from linkmodel.pe.abi import BASE_ALIGNMENT, FILE, PAGE_SIZE, SCN
from linkmodel.pe.image import Image
from linkmodel.pe.x86_64 import MACHINE

_ADDRESS_LIMIT = 0x7FF0_0000_0000
_FILE_ALIGNMENTS = range(0x200, 0x10000 + 1)


def is_usable_base(base: int) -> bool:
    return base % BASE_ALIGNMENT == 0 and 0 < base < _ADDRESS_LIMIT


def structure_faults(image: Image) -> Iterator[str]:
    step, file_step = image.section_alignment, image.file_alignment
    if image.header.machine != MACHINE or not image.header.flags & FILE.EXECUTABLE_IMAGE:
        yield "it is not marked as an executable image for x86-64"
    if not is_usable_base(image.base):
        yield f"its base {image.base:#x} is not a multiple of 64K that a process can use"
    if step.bit_count() != 1 or file_step.bit_count() != 1 or step < max(file_step, PAGE_SIZE):
        yield f"its sections are aligned to {step:#x} in memory and {file_step:#x} in the file"
        return
    if file_step not in _FILE_ALIGNMENTS:
        yield f"its sections are aligned to {file_step:#x} in the file, not to 512 bytes to 64K"
    if image.headers_size % file_step or not image.table_end <= image.headers_size:
        yield f"its headers do not fill the {image.headers_size:#x} bytes that they claim"
    end = align_up(image.headers_size, step)
    for segment in image.segments:
        if segment.address != end:
            yield f"{segment.name} is at {segment.address:#x}, and all before it ends at {end:#x}"
        if segment.raw_size and (segment.offset % file_step or segment.raw_size % file_step):
            yield f"{segment.name} is not aligned in the file"
        end = align_up(segment.end, step)
    if image.size != end:
        yield f"it claims {image.size:#x} bytes, and its sections end at {end:#x}"
    code = image.segment_at(image.entry)
    if (image.entry or not image.is_dll) and not (code and code.flags & SCN.MEM_EXECUTE):
        yield f"its entry point {image.entry:#x} is not in code"
