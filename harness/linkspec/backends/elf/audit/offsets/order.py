"""Guesses where input sections lie in their hosts: one after another, in the order of their files.

Linkers agree on that order, except for archive members. Each linker uses one order of files for all
its output sections, so the order that is found in one host is tried first in the next.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.records import align_up
from linkspec.backends.elf.audit.offsets.finder import Budget, Finder, TooCostly
from linkspec.backends.elf.audit.offsets.hosts import Place

_MOST_DISTINCTIVE = ".debug_info"
"""This is placed first. Each object's part starts with its length, so it is found in any order."""
_HEAD = 4
_MOST_ALIKE = 32

_Key = tuple[str, str | None]
"""A section's name, and the signature of its group."""


def guess_places(
    finder: Finder, sections: Sequence[Section], optional: Collection[Section]
) -> dict[Section, Place]:
    """Guess the places of `sections`, which are in link order. `optional` ones may be absent."""
    finder.prepare(sections)
    hosts, members = _by_host(finder, sections)
    rank = {file.name: position for position, file in enumerate(finder.inputs.objects)}
    budget = Budget(finder.hosts)
    places: dict[Section, Place] = {}
    for key in sorted(members, key=lambda key: (key[0] != _MOST_DISTINCTIVE, -len(members[key]))):
        expected = sorted(members[key], key=lambda section: rank[section.file])
        found = _Walk(finder, hosts.get(key, []), expected, budget).run(optional)
        places |= found
        if len(expected) > 1 and list(found) != expected:
            in_order = sorted(found, key=lambda s: (found[s].section.number, found[s].offset))
            files = dict.fromkeys(section.file for section in (*in_order, *expected))
            rank.update(zip(files, sorted(rank[file] for file in files), strict=True))
    return places


def _by_host(
    finder: Finder, sections: Iterable[Section]
) -> tuple[dict[_Key, list[Section]], dict[_Key, list[Section]]]:
    """Group the output's sections, and the inputs', by name. Under `-r`, also by section group."""
    hosts: dict[_Key, list[Section]] = defaultdict(list)
    members: dict[_Key, list[Section]] = defaultdict(list)
    kept = {section.number: signature for section, signature in _signatures([finder.hosts.file])}
    for host in filter(None, finder.hosts.plain):
        hosts[host.name, kept.get(host.number)].append(host)
    signatures = dict(_signatures(finder.inputs.objects)) if kept else {}
    for section in sections:
        key = section.name, signatures.get(section)
        members[key if key in hosts else (section.name, None)].append(section)
    return hosts, members


def _signatures(files: Iterable[ElfFile]) -> Iterator[tuple[Section, str]]:
    return ((s, group.signature) for file in files for group in file.groups for s in group.sections)


class _Walk:
    """Walks some hosts from start to end, and finds which input section is at each point."""

    def __init__(
        self, finder: Finder, hosts: list[Section], expected: list[Section], budget: Budget
    ) -> None:
        self.finder, self.hosts, self.expected, self.budget = finder, hosts, expected, budget
        self.found: dict[Section, Place] = {}

    def run(self, optional: Collection[Section]) -> dict[Section, Place]:
        if not self.hosts:
            return {}
        successors, later_hosts = dict(pairwise(self.expected)), dict(pairwise(self.hosts))
        required = (s for s in self.expected if s not in self.found and s not in optional)
        following: Section | None = self.expected[0]
        end = Place(self.hosts[0], 0)
        while len(self.found) < len(self.expected):
            step = self._adjoining(following, end)
            # It may be there but damaged, so try to skip it.
            if not step and following and following in successors:
                past = align_up(end.offset, following.align) + self._size(following)
                step = self._adjoining(successors[following], Place(end.section, past))
            step = step or self._sought(required, end)
            if step is None:
                break
            section, (host, offset) = step
            self.found[section] = step[1]
            following, end = successors.get(section), Place(host, offset + self._size(section))
            if end.offset >= host.size and host in later_hosts:
                end = Place(later_hosts[host], 0)
        return self.found

    def _size(self, section: Section) -> int:
        return self.finder.plain(section).size

    def _adjoining(self, following: Section | None, end: Place) -> tuple[Section, Place] | None:
        """The section that is expected next, or else one that starts with the bytes there."""
        if following and following not in self.found and (place := self._after(following, end)):
            return following, place
        alike = self._by_head.get(end.section.data[end.offset : end.offset + _HEAD], [])
        while alike and alike[-1] in self.found:
            alike.pop()
        for section in reversed(alike[-_MOST_ALIKE:]):
            if section not in self.found and (place := self._after(section, end)):
                return section, place
        return None

    def _after(self, section: Section, end: Place) -> Place | None:
        place = Place(end.section, align_up(end.offset, self.finder.plain(section).align))
        return place if self.finder.fits(section, place) else None

    @cached_property
    def _by_head(self) -> dict[bytes, list[Section]]:
        """The expected sections by their first bytes. Each list is in reverse order."""
        by_head = defaultdict(list)
        for section in reversed(self.expected):
            by_head[self.finder.plain(section).data[:_HEAD]].append(section)
        return by_head

    def _sought(self, required: Iterator[Section], end: Place) -> tuple[Section, Place] | None:
        """The first of the remaining sections that fits anywhere, as soon after `end` as it can."""
        for section in required:
            with suppress(TooCostly):
                for place in self.finder.places(section, self.hosts, end.offset, self.budget):
                    return section, place
        return None
