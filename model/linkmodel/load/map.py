"""Turning segments into pages (rules structure.segments, layout.bss, structure.relro).

A file is not read into memory: whole pages of it are mapped. So a segment brings along whatever
shares its first and last page, and the end of its last page must be cleared where .bss begins.
"""

from collections.abc import Sequence
from typing import NamedTuple

from linkmodel.formats.elf.abi import ET, PF, PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import align_down, align_up
from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.module import Module

PAGE = 0x1000
"""The usual size on every CPU. Whether a file would suit larger pages is the audit's question."""


class Region(NamedTuple):
    """The pages of one segment: the file's up to `file_end`, and then pages of zeros."""

    start: int
    file_end: int
    end: int
    offset: int
    """Of `start`, in the file."""
    flags: int
    cleared: range
    """The bytes of the file's last page that belong to .bss. Clearing them copies that page."""


def regions(image: Image, base: int, *, by_kernel: bool) -> list[Region]:
    """In the order of mapping: where two share a page, the later one has it.

    The kernel maps the program and its interpreter, and the interpreter maps the libraries.
    """
    mapped = []
    for load in image.loads:
        start, data_end = align_down(base + load.vaddr, PAGE), base + load.vaddr + load.filesz
        if by_kernel and not load.filesz:
            data_end = start  # It does not go to the file for a segment that is all zeros.
        elif (load.vaddr - load.offset) % PAGE:
            message = f"{image.name}: the segment at {load.vaddr:#x} cannot be mapped by pages"
            raise Refused("structure.segments", message)
        file_end, end = align_up(data_end, PAGE), align_up(base + load.end, PAGE)
        # The kernel does not make a read-only page writable to clear it, as the interpreter does.
        clears = load.memsz > load.filesz and (load.flags & PF.W or not by_kernel)
        cleared = range(data_end, file_end if clears else data_end)
        offset = align_down(load.offset, PAGE)
        mapped.append(Region(start, file_end, end, offset, load.flags, cleared))
    return mapped


def relro(image: Image, base: int) -> range:
    """What becomes read-only after relocation. A page that is only partly RELRO at its end stays
    writable."""
    segment = image.segment(PT.GNU_RELRO)
    if segment is None:
        return range(0)
    return range(align_down(base + segment.vaddr, PAGE), align_down(base + segment.end, PAGE))


def check_relro(image: Image, *, by_kernel: bool) -> None:
    """Only pages that are mapped can be protected. The kernel leaves a program's gaps unmapped."""
    pages = relro(image, 0)
    if not pages:
        return
    mapped = sorted((r.start, r.end) for r in regions(image, 0, by_kernel=by_kernel))
    if not mapped or pages.start < mapped[0][0] or pages.stop > max(end for _, end in mapped):
        raise Unmodelled(f"the RELRO of {image.name} runs on into whatever lies beside it")
    reached = pages.start
    for start, end in mapped:
        reached = max(reached, end) if start <= reached else reached
    if by_kernel and reached < pages.stop:
        raise Refused("structure.relro", f"{image.name}: RELRO covers the gap at {reached:#x}")


def choose_bases(modules: Sequence[Module]) -> dict[Module, int]:
    """A module's base is added to all its addresses, so any that keeps its alignment will do."""
    bases, free = {}, modules[0].arch.loading.first_base
    for module in modules:
        loads = module.image.loads
        if module.image.header.type == ET.EXEC or not loads:
            bases[module] = 0
            continue
        bases[module] = align_up(free, max(PAGE, *(load.align for load in loads)))
        free = bases[module] + max(load.end for load in loads) + PAGE
    return bases
