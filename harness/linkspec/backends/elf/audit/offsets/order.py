"""A guess at where input sections lie: one after another, in the order of their files.

Linkers agree on that but for the order of archive members, and each keeps to one order of files in
all of its output sections. So the order that one host shows is tried first in the next.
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

_MOST_TELLING = ".debug_info"
"""Each object's starts with its own length, so it is recognised in any order."""
_HEAD = 4
_MOST_ALIKE = 32

_Key = tuple[str, str | None]
"""A section's name, and the signature of its group."""


def guess_places(
    finder: Finder, sections: Sequence[Section], optional: Collection[Section]
) -> dict[Section, Place]:
    """The sections are in link order, and the output may lack the optional ones among them."""
    finder.prepare(sections)
    hosts, members = _by_host(finder, sections)
    rank = {file.name: position for position, file in enumerate(finder.inputs.objects)}
    budget = Budget(finder.hosts)
    places: dict[Section, Place] = {}
    for key in sorted(members, key=lambda key: (key[0] != _MOST_TELLING, -len(members[key]))):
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
    """The output's sections and the inputs'. Only `-r` keeps the members of groups apart."""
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
    """Goes through some hosts from start to end, and asks at each point which section is there."""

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
            if not step and following and following in successors:  # It may be there, but damaged.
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
        """Each list has its earliest section last."""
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
