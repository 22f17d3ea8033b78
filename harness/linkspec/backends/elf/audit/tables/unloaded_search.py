"""Finding input sections inside output sections of the same name, where there are no addresses.

That is so in the output of `-r`, and for sections that are not loaded. A section fits where the
bytes outside its relocated fields are equal. Many may fit in several places, so one is *firm* only
if it fits just once, or if a firm section's relocation leads there.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from linkmodel.arch.shrinking import shrinking_of
from linkmodel.arch.table import Arch, Effect
from linkmodel.formats.elf.abi import ET, SHF, SHT
from linkmodel.formats.elf.compressed import inflate
from linkmodel.formats.elf.elf_class import ElfClass
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.audit.inputs.pieces import pattern_of
from linkspec.backends.elf.audit.layout.search import TooCostly
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.recover.pattern import Pattern
from linkspec.results import AuditResult

UNREADABLE = "the output lacks their section, or it is not compressed with zlib"
OUTSIDE_ENTRIES = "they point outside the entries of a merged section"

_MOST_TRIES = 20_000
_MOST_READINGS = 1 << 20
_GLANCE = 64
_MOST_GLANCES = 200_000
_MOST_BYTES = 1 << 28


class Place(NamedTuple):
    section: Section
    """Of the output, and not compressed."""
    offset: int


class Reaches(NamedTuple):
    """A relocation is right if this input section starts at this place."""

    section: Section
    place: Place | None
    otherwise: Fault


Settled = Fault | str | None
"""For one relocation: wrong, unchecked for this reason, or right."""
Outcome = Reaches | Settled

Reader = Callable[[Section, Place, Relocation], Outcome]


def expand(elf: ElfClass, section: Section) -> Section | None:
    """The section without its compression. None if that is not zlib's, or is damaged."""
    if not section.flags & SHF.COMPRESSED:
        return section
    try:
        data, align = inflate(elf, section.name, section.data)
    except FormatError:
        return None
    flags = section.flags & ~SHF.COMPRESSED
    return replace(section, contents=data, size=len(data), align=max(align, 1), flags=flags)


def padded_to(arch: Arch, section: Section) -> dict[int, int]:
    """The offsets that a later link will align, by cutting the padding before each to size."""
    shrinking = shrinking_of(arch)
    slacks = shrinking.slacks(section.data, section.relocations, 0) if shrinking else ()
    return {slack.end: slack.align for slack in slacks if slack.align}


class Search:
    def __init__(self, arch: Arch, output: ElfFile, result: AuditResult) -> None:
        self._result = result
        """Where the relocations are counted, as checked or not."""
        self.firm: dict[Section, Place] = {}
        self.likely: dict[Section, Place] = {}
        """For the others, the first place after the one before at which all is well."""
        self._next: dict[str, int] = defaultdict(int)
        self.expand = cache(partial(expand, arch.elf))
        self.fits = cache(self._fits)
        self._arch, self._is_relocatable = arch, output.header.type == ET.REL
        self._padded = {s.number: padded_to(arch, s) for s in output.sections if s.is_code}
        self._pattern = cache(self._pattern_of)
        self.named: dict[str, list[Section]] = defaultdict(list)
        for section in filter(None, map(self.expand, output.sections)):
            self.named[section.name].append(section)

    def plain(self, section: Section) -> Section:
        return self.expand(section) or section

    def _pattern_of(self, section: Section) -> Pattern:
        rows = self._arch.relocations
        known = [r for r in section.relocations if r.type in rows]
        if self._is_relocatable:  # A later link adds a sum's terms to what its field holds now.
            known = [r for r in known if rows[r.type].effect in (Effect.SET, Effect.START)]
        size = self._arch.word_size
        others = [(r.offset, r.offset + size) for r in section.relocations if r.type not in rows]
        return pattern_of(self._arch, self.plain(section).data, known, others)

    def _fits(self, section: Section, place: Place) -> bool:
        own, (host, offset) = self.plain(section), place
        if host.name != own.name or not 0 <= offset <= host.size - own.size:
            return False
        if offset % own.align and self._padded.get(host.number, {}).get(offset, 0) < own.align:
            return False
        if SHT.NOBITS in (own.type, host.type):
            return not any(host.data[offset : offset + own.size]) and not any(own.data)
        pattern, head = self._pattern(section), min(own.size, _GLANCE)
        return pattern.matches_part(0, host.data[offset : offset + head]) and pattern.matches(
            host.data[offset : offset + own.size]
        )

    def places(self, section: Section, first: int = 0) -> Iterator[Place]:
        """Wherever it fits: from the offset `first` to the end, and then from the start."""
        own = self.plain(section)
        start, anchor = self._pattern(section).anchor()
        tries = min(_MOST_GLANCES, _MOST_BYTES // (len(own.data) + 1) + 2)
        for lowest, highest in ((first, 2**64), (0, first - 1)):
            for host in self.named[own.name]:
                at = lowest
                while at <= min(highest, host.size - own.size):
                    at = host.data.find(anchor, at + start) - start if any(anchor) else at
                    if not 0 <= at <= highest:
                        break
                    if (tries := tries - 1) < 0:
                        raise TooCostly
                    if self._fits(section, Place(host, at)):
                        yield Place(host, at)
                    step = 1 if self._padded.get(host.number) else own.align
                    at += step - at % step

    def leave(self, section: Section, why: str) -> None:
        """Count the section's relocations as unchecked."""
        self._result.unchecked[why] += len(section.relocations)

    def count(self, outcomes: Iterable[Settled]) -> Faults:
        for outcome in outcomes:
            if isinstance(outcome, str):
                self._result.unchecked[outcome] += 1
                continue
            self._result.checked += 1
            if outcome:
                yield outcome

    def judge(self, sections: Iterable[Section], read: Reader, rule: str, lost: str) -> Faults:
        """Their wrong relocations. `lost` formats the message for a section that fits nowhere."""
        pending = dict.fromkeys(sections)
        for section in pending:
            if section not in self.firm and self.plain(section).data:
                with suppress(TooCostly):
                    if len(places := list(islice(self.places(section), 2))) == 1:
                        self.firm[section] = places[0]
        while ready := [section for section in pending if section in self.firm]:
            for section in ready:
                del pending[section]
                place = self.firm[section]
                outcomes = [self.settle(read(section, place, r)) for r in section.relocations]
                yield from self.count(outcomes)
        for section in pending:
            try:
                best = self._best_outcomes(section, read)
            except TooCostly:
                self.leave(section, "their section fits in too many places")
                continue
            if best is None:
                self.leave(section, "their section was not found")
                yield Fault(rule, "bytes", lost.format(section))
            else:
                yield from self.count(best)

    def settle(self, outcome: Outcome, is_firm: bool = True) -> Settled:
        if not isinstance(outcome, Reaches):
            return outcome
        section, place, otherwise = outcome
        if not (place and self.fits(section, place)) or self.firm.get(section, place) != place:
            return otherwise
        if is_firm and section.size:
            self.firm[section] = place
        return None

    def _best_outcomes(self, section: Section, read: Reader) -> list[Settled] | None:
        """For a section that is not firm, any place at which all is well will do."""
        best: list[Settled] | None = None
        for tries, place in enumerate(self.places(section, self._next[section.name])):
            if tries == _MOST_TRIES or tries * len(section.relocations) > _MOST_READINGS:
                raise TooCostly
            outcomes = [self.settle(read(section, place, r), False) for r in section.relocations]
            if best is None or _wrong(outcomes) < _wrong(best):
                best = outcomes
            if not _wrong(best):
                self.likely[section] = place
                self._next[section.name] = place.offset + self.plain(section).size
                break
        return best


def _wrong(outcomes: Iterable[Outcome]) -> int:
    return sum(isinstance(outcome, Fault) for outcome in outcomes)


def merged_entry(section: Section, offset: int) -> bytes:
    """What a reference into a mergeable section can see: from there to the end of the entry."""
    width = section.entsize or 1
    end = offset - offset % width
    if section.flags & SHF.STRINGS and width == 1:
        end = section.data.find(b"\0", offset)
    elif section.flags & SHF.STRINGS:
        while any(section.data[end : end + width]):
            end += width
    return section.data[offset : end + width] if offset >= 0 else b""
