"""The sections and imports that an image must have. Under /opt:ref, only the reachable ones."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from linkmodel.pe.coff import Section
from linkmodel.pe.command import Command
from linkmodel.pe.library import Import
from linkmodel.pe.plan import Reference, UnwindEntry
from linkmodel.pe.symbols import Definition, Kind, ResolvedSymbol

Part = Section | Definition | Import

RUN_AT_START = (".CRT", ".ctors", ".dtors")
"""Tables of constructors and destructors. Nothing refers to their entries, but they must be
kept."""


def find_live(
    command: Command,
    symbols: Mapping[str, ResolvedSymbol],
    roots: Iterable[str],
    kept: Mapping[Section, Sequence[Reference]],
    unwind: Sequence[UnwindEntry],
    parents: Mapping[Section, Section],
) -> frozenset[Part]:
    def part(definition: Definition) -> Part:
        if definition.kind is Kind.POINTER:
            return part(symbols[definition.name].definition)
        return definition.section or definition.imported or definition

    def is_root(section: Section) -> bool:
        is_plain = not command.is_gnu or section.group in RUN_AT_START
        return not command.drops_unreachable or (is_plain and not section.comdat)

    needs: dict[Part, list[Part]] = defaultdict(list)
    for section, references in kept.items():
        needs[section] += (part(reference.definition) for reference in references)
        if section in parents and not command.is_gnu:
            needs[parents[section]].append(section)
    for entry in unwind:
        needs[part(entry.begin.definition)].append(part(entry.data.definition))
    pending = [*filter(is_root, kept), *(part(symbols[name].definition) for name in roots)]
    live: set[Part] = set()
    while pending:
        if (found := pending.pop()) not in live:
            live.add(found)
            pending += needs[found]
    return frozenset(live)
