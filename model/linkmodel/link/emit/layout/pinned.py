"""Takes the place of `default` when an option such as `-Ttext` pins a section to an address.

A pinned section draws those after it along, as in GNU ld, except that they step over the pages of
any other pinned section. Constants follow a pinned `.text`, so that they stay within its reach.
"""

from collections.abc import Mapping
from itertools import pairwise

from linkmodel.formats.elf.records import align_down, align_up
from linkmodel.link.emit.layout.order import Region, region_of, sort_sections
from linkmodel.link.emit.layout.script_segments import header_sizes, make_segments
from linkmodel.link.emit.layout.segments import (
    align_tls_template,
    check_address_space,
    permissions_of,
)
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed, Unsupported

_RELRO = (Region.TLS_DATA, Region.TLS_ZEROS, Region.RELRO)
_Run = list[OutputSection]
"""Neighbours that are protected alike. Only the first may be pinned."""


def lay_out_with_pins(link: Link) -> None:
    sort_sections(link)
    align_tls_template(link)
    starts = dict(link.plan.command.section_starts)
    pins = {s: starts[s.name] for s in link.sections if s.name in starts}
    _check_pins(link, pins)
    runs = _runs(link, pins)

    taken = [_place(link, run, pins[run[0]]) for run in runs if run[0] in pins]
    command = link.plan.command
    base = command.image_base or (0 if command.is_position_independent else link.cpu.image_base)
    free = base + link.page_size  # The headers go in the page before the first section.
    for run in runs:
        if run[0] not in pins:
            pages = _place(link, run, free)
            while obstacle := next((each for each in taken if _overlap(each, pages)), None):
                pages = _place(link, run, obstacle.stop)
            taken.append(pages)
        free = align_up(_end(run), link.page_size)
    sections = _by_address(runs)
    for size in header_sizes(link):
        make_segments(link, sections, size)
    check_address_space(link)


def _check_pins(link: Link, pins: Mapping[OutputSection, int]) -> None:
    for section, address in pins.items():
        if not section.is_loaded or region_of(link, section) in _RELRO:
            raise Unsupported(f"an address for {section.name}")
        if address % section.align:
            why = f"which is aligned to {section.align:#x}"
            raise Unsupported(f"the address {address:#x} for {section.name}, {why}")


def _runs(link: Link, pins: Mapping[OutputSection, int]) -> list[_Run]:
    def protection(section: OutputSection) -> tuple[int, bool, bool]:
        region = region_of(link, section)
        return permissions_of(section), region in _RELRO, region > Region.LARGE_ZEROS

    text = next((section for section in pins if section.name == ".text"), None)
    link.sections.sort(key=lambda section: (region_of(link, section), section is not text))
    loaded = [section for section in link.sections if section.is_loaded]
    if text:
        loaded.sort(key=lambda section: permissions_of(section) != permissions_of(text))
    runs: list[_Run] = []
    for section in loaded:
        if runs and section not in pins and protection(section) == protection(runs[-1][0]):
            runs[-1].append(section)
        else:
            runs.append([section])
    return runs


def _place(link: Link, run: _Run, start: int) -> range:
    """Returns the pages that it takes."""
    end = mapped_end = start
    for section in run:
        free = end if region_of(link, section) is Region.TLS_ZEROS else mapped_end
        section.address = section.load_address = align_up(free, section.align)
        end, mapped_end = section.end, max(mapped_end, section.mapped_end)
    page = link.page_size
    return range(align_down(start, page), align_up(_end(run), page))


def _end(run: _Run) -> int:
    return max(section.mapped_end for section in run)


def _overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)


def _by_address(runs: list[_Run]) -> list[OutputSection]:
    filled = [run for run in runs if any(section.size for section in run)]
    filled.sort(key=lambda run: run[0].address)
    for low, high in pairwise(filled):
        if _end(low) > high[0].address:
            message = f"{low[-1].name} runs into {high[0].name}, at {high[0].address:#x}"
            raise LinkFailed(LinkError(ErrorKind.OVERFLOW, "layout.no-overlap", message))
    return [section for run in filled for section in run]
