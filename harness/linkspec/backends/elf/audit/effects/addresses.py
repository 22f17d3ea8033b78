"""Checks the options that set the addresses of output sections, segments and symbols."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import align_up
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.effects.request import Request
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.segments.program_headers import describe
from linkspec.backends.elf.audit.tally import Faults

_GROUPS = ("TEXT", "DATA", "RODATA", "BSS")


class _Part(NamedTuple):
    address: int
    size: int
    align: int
    name: str


def check_section_order(request: Request, plan: Plan, image: Image) -> Faults:
    """Check mold's `--section-order`, whose words are read from left to right.

    `=N` sets the address, `%N` aligns it, and `!NAME` defines a symbol there. Any other word places
    the section of that name, or all the remaining sections of one of the four `_GROUPS`."""
    hints, words = Hints(image), request.value.split()
    if not hints.sections or any(w.upper() in _GROUPS and not w.isupper() for w in words):
        yield request.unchecked("it is not known which sections it means")
        return
    parts = _parts_by_word(image, hints, words)
    has_symbols = bool(hints.file and hints.file.symbols)
    page, at = max((load.align for load in image.loads), default=1), 0
    for word in words:
        if word[0] in "=%":
            number = int(word[1:], 0)
            at = number if word[0] == "=" else align_up(at, max(number, 1))
        elif word[0] == "!" and has_symbols and [s.value for s in hints.symbols(word[1:])] != [at]:
            yield request.ignored(f"{word[1:]} is not defined as {at:#x}")
        for part in sorted(parts.pop(word, ())):
            # A section with other permissions than the last may start a new page.
            if not at <= part.address <= align_up(at, max(part.align, page)):
                yield request.ignored(f"{part.name} is at {part.address:#x}, not at {at:#x}")
                return
            at = part.address + part.size
    for word, (first, *_) in parts.items():
        yield request.ignored(f"{first.name} was given a place, though {word} is not listed")


def _parts_by_word(image: Image, hints: Hints, words: list[str]) -> dict[str, list[_Part]]:
    parts, header = defaultdict(list), image.header
    for section in (section for section in hints.sections if section.is_loaded):
        word = section.name if section.name in words else _group(section)
        parts[word].append(_Part(section.address, section.size, section.align, section.name))
    table = header.phoff, header.phnum * header.phentsize
    for name, (offset, size) in {"EHDR": (0, header.ehsize), "PHDR": table}.items():
        holders = (load for load in image.loads if 0 <= offset - load.offset < load.filesz)
        address = next((load.vaddr + offset - load.offset for load in holders), -1)
        parts[name].append(_Part(address, size, 1, name))
    return parts


def _group(section: Section) -> str:
    if section.type == SHT.NOBITS:
        return "BSS"
    if section.is_code:
        return "TEXT"
    return "DATA" if section.flags & SHF.WRITE else "RODATA"


def check_physical_base(request: Request, plan: Plan, image: Image) -> Faults:
    """Check mold's `--physical-image-base`, which sets the first segment's p_paddr.

    Each later segment is stored right after the previous one, or else at its own p_vaddr."""
    if image.loads and image.loads[0].paddr != int(request.value, 0):
        yield request.ignored(f"the first segment is stored at {image.loads[0].paddr:#x}")
    for low, high in pairwise(image.loads):
        end = low.paddr + low.memsz
        if not (high.paddr == end or end < high.paddr == high.vaddr):
            yield request.ignored(f"{describe(high)} is stored at {high.paddr:#x}")


def check_all_bounds(request: Request, plan: Plan, output: ElfFile) -> Faults:
    """Check mold's `--start-stop`, by which `.text` gets `__start_text` and `__stop_text`.

    Symbols that an input uses are checked elsewhere. The others show only in `.symtab`."""
    values = {symbol.name: symbol.value for symbol in output.symbols if symbol.shndx}
    if not values:
        return
    stems = {
        section: re.sub("[^A-Za-z0-9]", "_", section.name.removeprefix("."))
        for section in output.sections
        if section.is_loaded and section.size and not section.flags & SHF.TLS
    }
    counts = Counter(stems.values())
    for section, stem in stems.items():
        if counts[stem] > 1:
            continue
        bounds = {"start": section.address, "stop": section.address + section.size}
        for side, address in bounds.items():
            name = f"__{side}_{stem}"
            if name not in plan.symbols and values.get(name) != address:
                yield request.ignored(f"{name} is not the {side} of {section.name}")
