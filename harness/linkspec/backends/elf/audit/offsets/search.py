"""Determines where each input section lies in its host, and checks its relocations there.

The places are first guessed from the order of the inputs. If no fault shows under that guess, the
output is right. A fault might be due to a wrong guess, so the object that it concerns is then
*doubted*: it is checked again, by searching for its sections. A section may fit in several places,
so a place that was searched for is *firm* only if it is the only one, or if a relocation of a firm
section leads there.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count, islice

import numpy as np

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import NONE, wrapped
from linkmodel.link.columns import numbers, of_types
from linkspec.backends.elf.audit.offsets.finder import Budget, Finder, TooCostly
from linkspec.backends.elf.audit.offsets.hosts import Place
from linkspec.backends.elf.audit.offsets.judged import JudgedBytes
from linkspec.backends.elf.audit.offsets.order import guess_places
from linkspec.backends.elf.audit.offsets.sites import (
    BATCH,
    Reader,
    Reading,
    Sites,
    field_size,
    in_batches,
)
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Owned, Reason

UNREADABLE = "the output lacks their section, or it cannot be decompressed"

_MOST_TRIES = 20_000
_MOST_READINGS = 1 << 20
_MOST_ROUNDS = 4


class _OnlyTaken(Exception):
    """A section is faultless only at places that sections like it have taken. Either one of them is
    wrong, or they were given the wrong places."""


class Search:
    def __init__(self, finder: Finder, guess: Mapping[Section, Place], doubted: set[str]) -> None:
        """The guess counts as firm, except for the sections of the objects in `doubted`."""
        self.finder, self._guess, self._doubted = finder, guess, doubted
        self.checked, self.unchecked = 0, Counter[str]()
        """The number of checked relocations, and the numbers of unchecked ones by reason."""
        self.judged = JudgedBytes(finder.hosts)
        self.suspects: set[str] = set()
        """The objects whose guessed places led to a fault. They will be doubted next time."""
        self.firm = {s: place for s, place in guess.items() if s.file not in doubted}
        self.likely: dict[Section, Place] = {}
        """For a section that is not firm, the first faultless place after the previous one's."""
        self._newly_firm: list[Section] = []
        firm = numbers(map(finder.inputs.number_of.__getitem__, self.firm))
        self.hosts, self.starts = np.full((2, len(finder.inputs.all_sections)), NONE)
        """The same as `firm`, as columns indexed by the numbers of the input sections."""
        self.hosts[firm] = [place.section.number for place in self.firm.values()]
        self.starts[firm] = wrapped(place.offset for place in self.firm.values())

    def blame(self, fault: Fault, *sections: Section) -> Fault:
        """Every fault that depends on where sections lie must be passed through here."""
        self._suspect(sections)
        return fault

    def _suspect(self, sections: Iterable[Section]) -> None:
        self.suspects |= {section.file for section in sections} - self._doubted

    def leave(self, section: Section, why: str) -> None:
        """Count the section's relocations as unchecked."""
        self.unchecked[why] += len(section.relocations)

    def _give_up(self, section: Section, why: str) -> None:
        """Count a section as unchecked. It counts at least once, even if it has no relocations."""
        self.unchecked[why] += max(len(section.relocations), 1)

    def judge(self, sections: Sequence[Section], read: Reader, rule: str, lost: str) -> Faults:
        """Find these sections, and yield the faults of their relocations.

        `lost` is the format of the message for a section that fits nowhere."""
        self._fix_those_that_fit_once(sections)
        pending = dict.fromkeys(sections)
        ready = [section for section in sections if section in self.firm]
        while ready:
            self._newly_firm.clear()
            yield from self._check_at(self.firm, ready, read, is_firm=True)
            for section in ready:
                del pending[section]
            ready = [section for section in self._newly_firm if section in pending]
        best = self._best_places(list(pending), read)
        for section, place in best.items():
            if place is None:
                self.leave(section, "their section was not found")
                yield Fault(rule, "bytes", lost.format(section))
        found = {section: place for section, place in best.items() if place}
        yield from self._check_at(found, found, read, is_firm=False)

    def _fix_those_that_fit_once(self, sections: Iterable[Section]) -> None:
        finder, budget = self.finder, Budget(self.finder.hosts)
        for section in sections:
            if section not in self.firm and finder.plain(section).data:
                with suppress(TooCostly):
                    places = finder.places(section, finder.hosts.named[section.name], 0, budget)
                    if len(found := list(islice(places, 2))) == 1:
                        self._fix(section, found[0])

    def _fix(self, section: Section, place: Place) -> None:
        self.firm[section] = place
        self._newly_firm.append(section)
        number = self.finder.inputs.number_of[section]
        self.hosts[number], (self.starts[number],) = place.section.number, wrapped([place.offset])

    def _check_at(
        self,
        places: Mapping[Section, Place],
        sections: Collection[Section],
        read: Reader,
        is_firm: bool,
    ) -> Faults:
        self.judged.add(
            numbers(places[section].section.number for section in sections),
            wrapped(places[section].offset for section in sections),
            wrapped(self.finder.plain(section).size for section in sections),
        )
        for batch in in_batches(section for section in sections if section.relocations):
            sites = Sites.of(self.finder.inputs, [(section, places[section]) for section in batch])
            yield from self.check(sites, read, is_firm)

    def check(self, sites: Sites, read: Reader, is_firm: bool = True) -> Faults:
        reading = self.settle(read(sites), is_firm)
        self.checked += len(sites.owner)
        for own, why in sorted(reading.unchecked, key=lambda pair: pair[0][0]):
            self.unchecked[why] += len(own)
            self.checked -= len(own)
            sizes = of_types(self.finder.arch, field_size, sites.type[own]).astype(np.int64)
            sizes[sizes == 0] = self.finder.arch.word_size
            self.judged.leave(why, sites.host[own], sites.position[own], sizes)
        for starts, sizes in reading.entries:
            self.judged.add_entries(starts, sizes)
        if reading.wrong:
            owners = np.unique(sites.owner[reading.wrong_sites]).tolist()
            self._suspect(sites.placed[owner][0] for owner in owners)
            if not self.suspects:  # Otherwise the check is repeated, and its faults are dropped.
                yield from reading.faults()

    def settle(self, reading: Reading, is_firm: bool = True) -> Reading:
        """Decide the sites that are right only if another section lies where they lead."""
        for sites, sections, hosts, starts, otherwise in reading.reaches:
            firm_hosts = self.hosts[sections]
            is_right = np.where(hosts == NONE, firm_hosts != NONE, firm_hosts == hosts)
            is_right &= self.starts[sections] == starts
            rest = (~is_right).nonzero()[0]
            columns = (each[rest].tolist() for each in (sections, hosts, starts))
            claims = list(zip(*columns, strict=True))
            holds = {claim: self._holds(*claim, is_firm=is_firm) for claim in dict.fromkeys(claims)}
            if not all(holds.values()):
                reading.wrong.append((sites[rest[[not holds[each] for each in claims]]], otherwise))
        return reading

    def _holds(self, number: int, host: int, start: int, *, is_firm: bool) -> bool:
        finder, section = self.finder, self.finder.inputs.all_sections[number]
        hosts = finder.hosts.named[section.name] if host == NONE else [finder.hosts.plain[host]]
        places = (Place(each, start) for each in hosts if each)
        place = next((place for place in places if finder.fits(section, place)), None)
        if place is None or self.firm.get(section, place) != place:
            self._suspect([section])
            return False
        if is_firm and section.size and section not in self.firm:
            self._fix(section, place)
        return True

    def _best_places(self, sections: list[Section], read: Reader) -> dict[Section, Place | None]:
        """Choose a place for each section that is not firm. Any free, faultless place will do."""
        if not sections:
            return {}
        is_well: dict[Section, bool] = {}
        for batch in in_batches(section for section in sections if section in self._guess):
            wrong = self._count_wrong([(section, self._guess[section]) for section in batch], read)
            is_well |= {section: not n for section, n in zip(batch, wrong, strict=True)}
        best: dict[Section, Place | None] = {}
        budget, ends = Budget(self.finder.hosts), defaultdict[str, int](int)
        taken = set(self.firm.values())
        for section in sections:
            guess, end = self._guess.get(section), ends[section.name]
            try:
                if guess and is_well[section] and guess.offset >= end and guess not in taken:
                    self.likely[section] = best[section] = guess
                else:
                    best[section] = self._best_place(section, end, taken, read, budget)
            except TooCostly:
                self._give_up(section, "their section fits in too many places")
            except _OnlyTaken:
                self._give_up(section, "their section is right only where another lies")
            if place := self.likely.get(section):
                taken.add(place)
                ends[section.name] = place.offset + self.finder.plain(section).size
        return best

    def _best_place(
        self, section: Section, first: int, taken: set[Place], read: Reader, budget: Budget
    ) -> Place | None:
        """A free and faultless place, or else the place with the fewest faults."""
        places = self.finder.places(section, self.finder.hosts.named[section.name], first, budget)
        sites = len(section.relocations)
        best, fewest, tries = None, sites + 1, 0
        while tries < _MOST_TRIES and tries * sites <= _MOST_READINGS:
            batch: list[Place] = []
            is_cut_short = True
            with suppress(TooCostly):
                batch.extend(islice(places, min(4 * tries, BATCH // max(sites, 1)) + 1))
                is_cut_short = False
            if not (batch or is_cut_short):
                if not fewest:
                    raise _OnlyTaken
                return best
            counts = self._count_wrong([(section, place) for place in batch], read)
            for place, wrong in zip(batch, counts, strict=True):
                if not wrong and place not in taken:
                    self.likely[section] = place
                    return place
                if wrong < fewest or (wrong == fewest and place == self._guess.get(section)):
                    best, fewest = place, wrong
            if is_cut_short:
                break
            tries += len(batch)
        raise TooCostly

    def _count_wrong(self, placed: list[tuple[Section, Place]], read: Reader) -> list[int]:
        if not any(section.relocations for section, _ in placed):
            return [0] * len(placed)
        sites = Sites.of(self.finder.inputs, placed)
        wrong = sites.owner[self.settle(read(sites), is_firm=False).wrong_sites]
        return list(np.bincount(wrong, minlength=len(placed)).tolist())


def guess_and_check(
    finder: Finder,
    sections: Sequence[Section],
    optional: Collection[Section],
    check: Callable[[Search], Faults],
) -> tuple[Search, list[Fault | Reason | Owned]]:
    """Run the check repeatedly, until none of its faults can be due to a wrong guess."""
    guess = guess_places(finder, sections, optional)
    doubted = {s.file for s in sections if s not in guess and s not in optional}
    for rounds in count(1):
        if rounds == _MOST_ROUNDS:
            doubted = {file.name for file in finder.inputs.objects}
        search = Search(finder, guess, doubted)
        faults = list(check(search))
        if not search.suspects:
            break
        doubted |= search.suspects
    return search, [*faults, *search.judged.owned()]
