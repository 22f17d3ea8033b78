"""Which input goes to which output section, and in what order.

An input belongs to the first rule that matches it (rule script.placement). One that none matches
is an orphan, and the linker puts it where it likes (rule script.orphan).
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import groupby
from typing import NamedTuple

from linkmodel.formats.elf.abi import SFRAME, SHF
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.script.syntax import InputRule, OutputRule, Script, SectionPattern
from linkmodel.link.errors import Unsupported
from linkmodel.link.resolve.init_arrays import priority
from linkmodel.link.script_plan import Contents, Member
from linkmodel.link.symbols import Definition

# Sections that one linker or another makes itself, and that patterns match as they do inputs.
_TABLES = """
    .got .got.plt .igot .igot.plt .plt .plt.got .plt.sec .iplt .rela.dyn .rela.plt .rela.iplt
    .rela.got .eh_frame .eh_frame_hdr .note.gnu.build-id .note.gnu.property .note.package
"""
_DYNAMIC_TABLES = """
    .interp .dynamic .dynsym .dynstr .hash .gnu.hash .gnu.version .gnu.version_d .gnu.version_r
    .relr.dyn .dynbss .bss .bss.rel.ro .data.rel.ro .copy.rel.ro
    .rela.bss .rela.data .rela.data.rel.ro .rela.text .rela.rodata .rela.init_array .rela.ifunc
"""
_IN_ARCHIVE = re.compile(r"(.*)\((.*)\)")


class Match(NamedTuple):
    output: OutputRule
    rule: InputRule
    pattern: SectionPattern


def table_names(is_dynamic: bool) -> list[str]:
    names = (_TABLES + _DYNAMIC_TABLES * is_dynamic).split()
    return names + [name.replace(".rela.", ".rel.") for name in names if name.startswith(".rela.")]


def name_of(member: Member) -> str:
    return member.name if isinstance(member, Section) else "COMMON"


def is_flexible(member: Member) -> bool:
    """A linker may make it smaller, by merging it with others or by shortening its code."""
    if not isinstance(member, Section):
        return False
    is_unwinding = is_eh_frame(member) or member.name == SFRAME
    return is_mergeable(member) or is_unwinding or member.may_shrink


def match_all(script: Script, members: Iterable[Member]) -> dict[Member, Match]:
    if not script.outputs:
        return {}
    found = ((member, first_match(script, member.file, name_of(member))) for member in members)
    return {member: match for member, match in found if match}


def first_match(script: Script, file: str, section: str) -> Match | None:
    """A table of the linker's own is in a file without a name."""
    for output in script.outputs:
        for rule in output.input_rules:
            for pattern in rule.patterns:
                if (
                    fnmatchcase(section, pattern.name)
                    and _is_file(file, rule.file)
                    and not any(_is_file(file, excluded) for excluded in pattern.excluded_files)
                ):
                    return Match(output, rule, pattern)
    return None


def _is_file(file: str, pattern: str) -> bool:
    inside = _IN_ARCHIVE.fullmatch(file)
    archive, name = (inside[1], inside[2]) if inside else ("", file)
    if ":" in pattern:
        of_archive, _, of_name = pattern.partition(":")
        is_there = bool(archive) == bool(of_archive) and fnmatchcase(archive, of_archive)
        return is_there and fnmatchcase(name, of_name or "*")
    matches = fnmatchcase(name, pattern)
    # Linkers try a plain pattern on a member's name, on its archive's, or on the two together.
    if archive and (
        fnmatchcase(f"{archive}:{name}", pattern) != matches
        or fnmatchcase(archive, pattern) > matches
    ):
        raise Unsupported(f"the file pattern {pattern} for {file}, without an `archive:` part")
    return matches


def named_files(script: Script) -> set[str]:
    """Those that rules name in full. GNU ld reads them as soon as it meets the name."""
    files = (rule.file for output in script.outputs for rule in output.input_rules)
    return {file for file in files if not re.search(r"[*?[:]", file)}


def fill_rules(
    script: Script,
    matches: Mapping[Member, Match],
    loaded: Collection[Member],
    tables: Sequence[str],
    may_fold: bool,
) -> dict[InputRule, Contents]:
    """`loaded` is what must be in memory. A linker may keep the rest of `matches` too."""
    matched: defaultdict[InputRule, list[Member]] = defaultdict(list)
    for member, match in matches.items():
        if isinstance(member, Definition) or member.is_loaded:
            matched[match.rule].append(member)
    named, contents = named_files(script), {}
    for rule in (rule for output in script.outputs for rule in output.input_rules):
        members = [member for member in matched[rule] if member in loaded]
        patterns = {matches[member].pattern for member in members}
        files = {member.file for member in members}
        is_sorted = any(pattern.sorts for pattern in patterns)
        if is_sorted:
            members.sort(key=lambda member: _sort_key(member, matches[member].pattern))
        is_ordered = not (
            may_fold
            or (is_sorted and len(patterns) > 1)
            or _hangs_on_archives(members, matches)
            or (len(files) > 1 and not named.isdisjoint(files))
            or any(isinstance(m, Definition) or m.flags & SHF.LINK_ORDER for m in members)
        )
        is_exact = is_ordered and not (
            any(m not in loaded and (m.size or m.align > 1) for m in matched[rule])
            or any(map(is_flexible, members))
            or any(fnmatchcase(table, p.name) for table in tables for p in rule.patterns)
        )
        contents[rule] = Contents(tuple(members), is_ordered, is_exact)
    return contents


def _hangs_on_archives(members: Sequence[Member], matches: Mapping[Member, Match]) -> bool:
    """Linkers take an archive's members in different orders, unless a sort decides."""
    taken = [member for member in members if _IN_ARCHIVE.fullmatch(member.file)]
    equals = groupby(taken, lambda member: _sort_key(member, matches[member].pattern))
    return any(len({member.file for member in same}) > 1 for _, same in equals)


def _sort_key(member: Member, pattern: SectionPattern) -> list[tuple[int, str]]:
    """Rule script.sort. Equals stay in the order of the link."""
    keys = {
        "name": (0, name_of(member)),
        "alignment": (-member.align, ""),
        "priority": (priority(member) if isinstance(member, Section) else 0, ""),
    }
    return [keys[sort] for sort in pattern.sorts]
