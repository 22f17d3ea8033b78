"""Decides which output section each input section goes to.

An input belongs to the first rule that matches it (rule script.placement). One that no rule matches
is an orphan, and the linker chooses its place (rule script.orphan).
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache

from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import OutputRule
from linkmodel.link.script.choices import Choices
from linkmodel.link.script_plan import Match, Member

_IN_ARCHIVE = re.compile(r"(.*)\((.*)\)")


def name_of(member: Member) -> str:
    if isinstance(member, Section):
        return member.name
    return ".tcommon" if member.type == STT.TLS else "COMMON"


def flags_of(member: Member) -> int:
    if isinstance(member, Section):
        return member.flags
    return SHF.ALLOC | SHF.WRITE | (SHF.TLS if member.type == STT.TLS else 0)


def archive_and_name(file: str) -> tuple[str, str]:
    inside = _IN_ARCHIVE.fullmatch(file)
    return (inside[1], inside[2]) if inside else ("", file)


def matches_glob(text: str, pattern: str) -> bool:
    if "\\" in pattern or "[^" in pattern:
        pattern = re.sub(r"\\(.)", r"[\1]", pattern.replace("[^", "[!"))
    return fnmatchcase(text, pattern)


class Matcher:
    def __init__(self, outputs: list[OutputRule], paths: Mapping[str, str], choices: Choices):
        """`paths` gives each file's name as the command spells it, which is what patterns match."""
        self._outputs, self._paths, self._choices = outputs, paths, choices
        self.disabled: set[OutputRule] = set()
        found = (Match(o, r, p) for o in outputs for r in o.input_rules for p in r.patterns)
        self._matches = sorted(found, key=lambda match: match.rule.rank)
        # A link may have very many section names, so patterns are indexed by their literal prefix.
        self._by_prefix: defaultdict[str, list[int]] = defaultdict(list)
        for number, match in enumerate(self._matches):
            self._by_prefix[re.split(r"[*?[\\]", match.pattern.name)[0]].append(number)
        self._lengths = {len(prefix) for prefix in self._by_prefix}
        self._by_name, self._is_file = cache(self._with_name), cache(self._matches_file)

    def match_all(self, members: Iterable[Member]) -> dict[Member, Match]:
        found = ((member, self.first(member)) for member in members)
        return {member: match for member, match in found if match}

    def apply_constraints(self, matches: dict[Member, Match]) -> None:
        """Rule script.constraint: an output section whose inputs fail its test does not exist."""
        for output in (each for each in self._outputs if each.only_if_writable is not None):
            own = [member for member, match in matches.items() if match.output is output]
            if any(flags_of(member) & SHF.WRITE for member in own) != output.only_if_writable:
                self.disabled.add(output)
                for member in own:
                    del matches[member]
                matches |= self.match_all(own)

    def first(self, member: Member) -> Match | None:
        return next(self.every(member), None)

    def every(self, member: Member) -> Iterator[Match]:
        flags, file = flags_of(member), member.file
        for match in self._by_name(name_of(member)):
            output, rule, pattern = match
            is_fit = flags & (rule.with_flags | rule.without_flags) == rule.with_flags
            if output in self.disabled or not is_fit:
                continue
            if self._is_file(file, rule.file, rule.where, False):
                own, shared = (
                    any(self._is_file(file, each, rule.where, True) for each in excluded)
                    for excluded in (pattern.excluded_files, pattern.excluded_before)
                )
                if not self._choices.choose("script-exclude-scope", rule.where, own, own or shared):
                    yield match

    def for_table(self, name: str) -> Iterator[Match]:
        """The rules that may take a section that the linker makes.

        Some linkers attribute such a section to an input file, so any rule may match it, up to the
        first that matches all files."""
        for match in (each for each in self._by_name(name) if each.output not in self.disabled):
            yield match
            rule = match.rule
            if rule.file == "*" and not (rule.with_flags or rule.without_flags):
                return

    def _with_name(self, name: str) -> list[Match]:
        prefixes = (name[:length] for length in self._lengths if length <= len(name))
        numbers = sorted(n for prefix in prefixes for n in self._by_prefix.get(prefix, ()))
        candidates = map(self._matches.__getitem__, numbers)
        return [match for match in candidates if matches_glob(name, match.pattern.name)]

    def _matches_file(self, file: str, pattern: str, where: str, is_excluded: bool) -> bool:
        archive, name = archive_and_name(file)
        archive, name = (self._paths.get(archive, archive), name) if archive else ("", name)
        name = name if archive else self._paths.get(name, name)
        if ":" in pattern:
            of_archive, _, of_name = pattern.partition(":")
            is_there = bool(archive) == bool(of_archive) and matches_glob(archive, of_archive)
            return is_there and matches_glob(name, of_name or "*")
        if not archive:
            return matches_glob(name, pattern)
        by_member = matches_glob(name, pattern) or (is_excluded and matches_glob(archive, pattern))
        by_path = matches_glob(f"{archive}:{name}", pattern)
        return self._choices.choose("script-member-pattern", where, by_member, by_path)
