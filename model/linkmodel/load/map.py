"""Mapping a module's segments into memory (rules structure.segments, layout.bss, structure.relro).

A loader ignores sections. It reads the program headers, where each PT_LOAD segment says: make
p_filesz bytes, from p_offset in the file, appear at the address p_vaddr, with these permissions.

The bytes are not copied. The loader asks the kernel to map the file, which it can do only in whole
pages. So a segment's address and its offset must be equal modulo the page size, and the segment
brings along whatever shares its first and last page.

If p_memsz is larger than p_filesz, the rest of the segment is .bss: zeros that the file does not
store. The loader clears what is left of the last page from the file, and maps fresh pages after it.
For a segment with p_vaddr 0x3e00, p_filesz 0x300 and p_memsz 0x2000:

    0x3000 to 0x5000   two pages of the file, of which 0x4100 to 0x5000 is then cleared
    0x5000 to 0x6000   one page of zeros

An ET_EXEC program must lie at the addresses that it was linked for. A library or a PIE can lie
anywhere: the loader chooses a base, and adds that to every address in the file.

Some data, such as the GOT, is written by the loader and never by the program. PT_GNU_RELRO names
that range, and the loader makes it read-only once it has applied the relocations.
"""

from collections.abc import Sequence
from typing import NamedTuple

from linkmodel.formats.elf.abi import ET, PF, PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import align_down, align_up
from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.module import Module

PAGE = 0x1000
"""The usual page size on every CPU. The audit checks whether a file also suits larger pages."""


class Region(NamedTuple):
    """The pages of one segment: the file's up to `file_end`, and then pages of zeros."""

    start: int
    file_end: int
    end: int
    offset: int
    """The file offset that is mapped at `start`."""
    flags: int
    cleared: range
    """The bytes of the file's last page that belong to .bss. Clearing them copies that page."""


def regions(image: Image, base: int, *, by_kernel: bool) -> list[Region]:
    """The pages of each PT_LOAD, in order. Where two segments share a page, the later one wins.

    The kernel maps the program and ld.so (`by_kernel`), and ld.so maps the libraries."""
    mapped = []
    for load in image.loads:
        start, data_end = align_down(base + load.vaddr, PAGE), base + load.vaddr + load.filesz
        if by_kernel and not load.filesz:
            data_end = start  # The kernel maps no page of the file for a segment of only zeros.
        elif (load.vaddr - load.offset) % PAGE:
            message = f"{image.name}: the segment at {load.vaddr:#x} cannot be mapped by pages"
            raise Refused("structure.segments", message)
        file_end, end = align_up(data_end, PAGE), align_up(base + load.end, PAGE)
        # ld.so makes a read-only page writable in order to clear it. The kernel does not.
        clears = load.memsz > load.filesz and (load.flags & PF.W or not by_kernel)
        cleared = range(data_end, file_end if clears else data_end)
        offset = align_down(load.offset, PAGE)
        mapped.append(Region(start, file_end, end, offset, load.flags, cleared))
    return mapped


def relro(image: Image, base: int) -> range:
    """The addresses that become read-only after relocation. Both ends are rounded down to a
    page."""
    segment = image.segment(PT.GNU_RELRO)
    if segment is None:
        return range(0)
    return range(align_down(base + segment.vaddr, PAGE), align_down(base + segment.end, PAGE))


def check_relro(image: Image, *, by_kernel: bool) -> None:
    """Raises Refused if RELRO covers a gap between a program's segments, which the kernel leaves
    unmapped. Only mapped pages can be protected."""
    pages = relro(image, 0)
    if not pages:
        return
    mapped = sorted((r.start, r.end) for r in regions(image, 0, by_kernel=by_kernel))
    if not mapped or pages.start < mapped[0][0] or pages.stop > max(end for _, end in mapped):
        raise Unmodelled(f"the RELRO of {image.name} extends beyond its segments")
    reached = pages.start
    for start, end in mapped:
        reached = max(reached, end) if start <= reached else reached
    if by_kernel and reached < pages.stop:
        raise Refused("structure.relro", f"{image.name}: RELRO covers the gap at {reached:#x}")


def choose_bases(modules: Sequence[Module]) -> dict[Module, int]:
    """A base for each module. Any will do that keeps its segments aligned and overlaps no other."""
    bases, free = {}, modules[0].arch.loading.first_base
    for module in modules:
        loads = module.image.loads
        if module.image.header.type == ET.EXEC or not loads:
            bases[module] = 0
            continue
        bases[module] = align_up(free, max(PAGE, *(load.align for load in loads)))
        free = bases[module] + max(load.end for load in loads) + PAGE
    return bases
