"""Checks that no segment is writable or executable without need.

Constants may share a segment with code, unless `-z separate-code` is given. Nothing is checked if a
script or an option places the sections, because that decides what shares a segment.
"""

from functools import cached_property

import numpy as np

from linkmodel.formats.elf.abi import DT, PF, SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Segment
from linkmodel.formats.elf.tables import Numbers
from linkspec.backends.elf.audit.segments.program_headers import describe
from linkspec.backends.elf.audit.symbol_attributes import Linked
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "layout.least-permissions"
_WRITE, _EXECUTE = SHF.WRITE.value, SHF.EXECINSTR.value
_CONSTANT_FAMILIES = ("text", "rodata")
"""Only these must be read-only. Linkers put others, such as `.srodata` and `.ctors`, with the
data."""


def check_permissions(linked: Linked) -> Faults:
    plan = linked.plan
    if plan.script.source.has_sections or plan.command.section_starts or not plan.command.is_paged:
        return
    contents = _Contents(linked)
    for load in linked.image.loads:
        if load.flags & PF.W and load.flags & PF.X:
            if not contents.may_need_both(load):
                message = f"{describe(load)} is both writable and executable"
                yield Fault(_RULE, "both", message, ("no input or option calls for that",))
        elif load.flags & PF.W:
            if constant := contents.first_constant(load):
                yield Fault(_RULE, "writable", f"{constant} is writable, in {describe(load)}")
        elif load.flags & PF.X:
            yield from _check_executable(linked, contents, load)


def _check_executable(linked: Linked, contents: "_Contents", load: Segment) -> Faults:
    plan, inside = linked.plan, contents.sections_in(load)
    is_code = contents.flags[inside] & _EXECUTE != 0
    choices = [word for word in plan.command.layout_words if "separate-" in word]
    if choices[-1:] == ["separate-code"] and "no-rosegment" not in plan.command.layout_words:
        # GNU ld's --rosegment leaves the headers and the notes with the code.
        for section in plan.inputs.listed(inside[~is_code]):
            if section.type != SHT.NOTE and not contents.joined_flags(section) & _EXECUTE:
                message = f"{section} is executable, in {describe(load)}, despite -z separate-code"
                yield Fault(_RULE, "separate-code", message)
        # Many programs have no constants but merged ones, which `inside` leaves out.
        records = linked.layout.frames.address.view(np.uint64)
        if is_code.all() and ((load.vaddr <= records) & (records < load.end)).any():
            message = f".eh_frame is executable, in {describe(load)}, despite -z separate-code"
            yield Fault(_RULE, "separate-code", message)
    elif not is_code.any() and contents.has_all_code_elsewhere():
        yield Fault(_RULE, "executable", f"{describe(load)} is executable, but holds no code")


def _family(name: str) -> str:
    """Return the first part of a section's name: `.text.f` goes into the output section `.text`."""
    return name.removeprefix(".").partition(".")[0]


class _Contents:
    """Answers questions about which input sections lie in a segment."""

    def __init__(self, linked: Linked) -> None:
        self._plan, self._image, self._layout = linked.plan, linked.image, linked.layout
        self._inputs = linked.plan.inputs
        self.flags = self._inputs.sections.flags

    def sections_in(self, load: Segment) -> Numbers:
        """Return the numbers of the placed, non-empty sections that start in the segment."""
        numbers, starts, ends = self._layout.extents
        is_inside = (starts - np.uint64(load.vaddr) < np.uint64(load.memsz)) & (ends > starts)
        return numbers[is_inside]

    def joined_flags(self, section: Section) -> int:
        """Return the flags of the section's output section, which has those of all its inputs."""
        return self._flags_by_family[_family(section.name)]

    @cached_property
    def _flags_by_family(self) -> dict[str, int]:
        flags: dict[str, int] = {}
        for section in self._inputs.listed(self._inputs.is_loaded.nonzero()[0]):
            family = _family(section.name)
            flags[family] = flags.get(family, 0) | section.flags
        return flags

    def may_need_both(self, load: Segment) -> bool:
        """Whether the segment may hold a section that is both writable and executable.

        A section that is empty, or was not placed, could lie in any segment."""
        may_be_inside = self._inputs.is_loaded & ~self._layout.is_placed
        may_be_inside |= self._inputs.is_loaded & (self._inputs.sections.size == 0)
        may_be_inside[self.sections_in(load)] = True
        sections = self._inputs.listed(may_be_inside.nonzero()[0])
        return any(not (_WRITE | _EXECUTE) & ~self.joined_flags(section) for section in sections)

    def first_constant(self, load: Segment) -> str | None:
        """Name something in the segment that should be read-only, if there is any."""
        inside = self.sections_in(load)
        for section in self._inputs.listed(inside[self.flags[inside] & _WRITE == 0]):
            is_plain = _family(section.name) in _CONSTANT_FAMILIES and section.type != SHT.NOBITS
            if is_plain and not (section.relocations or self.joined_flags(section) & _WRITE):
                return str(section)
        symbols = self._image.tags.get(DT.SYMTAB)
        if symbols is not None and load.vaddr <= symbols < load.end:
            return "the dynamic symbol table"
        return None

    def has_all_code_elsewhere(self) -> bool:
        """Whether a segment without input code can be known to hold no code at all.

        All input code must have been found. The PLT then lies beside it, unless that code is
        writable or a large alignment separates the two."""
        sections = self._inputs.sections
        is_code = self._plan.is_live & self._inputs.is_loaded & (sections.flags & _EXECUTE != 0)
        is_near = sections.align[is_code] <= self._plan.arch.page_size
        is_known = self._layout.is_placed[is_code] | (sections.size[is_code] == 0)
        has_code = (is_code & (sections.size != 0) & (sections.flags & _WRITE == 0)).any()
        return bool(has_code and is_near.all() and is_known.all())
