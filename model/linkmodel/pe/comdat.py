"""COMDAT selection: of the sections that define one symbol, one is kept.

Each section has a selection, which says how to choose. An associative section has no symbol of its
own, and is kept just if its parent section is.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from linkmodel.link.errors import ErrorKind, LinkError, Unsupported
from linkmodel.pe.abi import SELECT
from linkmodel.pe.coff import CoffFile, Section

_RULES = {
    SELECT.NODUPLICATES: "resolution.no-duplicates",
    SELECT.ANY: "comdat.one-group-kept",
}


class ComdatChoice(NamedTuple):
    winner: Section
    copies: tuple[Section, ...]
    """All the sections that define the name, including the winner."""
    eligible: tuple[str, ...]
    """The files whose copy a linker may choose."""
    rule: str


class Selection(NamedTuple):
    chosen: dict[str, ComdatChoice]
    parents: dict[Section, Section]
    discarded: frozenset[Section]
    errors: list[LinkError]


def select(objects: Sequence[CoffFile], choices: Mapping[str, str]) -> Selection:
    """Where a linker may choose, `choices` gives the file to prefer, by symbol. Else the first
    wins."""
    copies: dict[str, list[Section]] = defaultdict(list)
    parents = {}
    for file in objects:
        for section in file.sections:
            if parent := _parent(file, section):
                parents[section] = parent
            elif section.comdat and (leader := section.comdat.leader) and leader.is_global:
                copies[leader.name].append(section)
    chosen, errors = {}, []
    for name, sections in copies.items():
        if len(sections) > 1:
            chosen[name], duplicates = _choose(name, sections, choices.get(name))
            errors += duplicates
    discarded = {s for c in chosen.values() for s in c.copies if s is not c.winner}
    while more := {s for s, parent in parents.items() if parent in discarded} - discarded:
        discarded |= more
    return Selection(chosen, parents, frozenset(discarded), errors)


def _parent(file: CoffFile, section: Section) -> Section | None:
    if not section.comdat or section.comdat.leader or not section.is_loaded:
        return None
    if section.comdat.parent:
        return file.sections[section.comdat.parent - 1]
    # GNU tools associate sections by name: `.pdata$f` and `.xdata$f` go with `.text$f`.
    suffix = section.name.removeprefix(section.group)
    code = (s for s in file.sections if s.name == ".text" + suffix and s is not section)
    if suffix and (parent := next(code, None)):
        return parent
    raise Unsupported(f"{section} is a COMDAT section without a symbol")


def _choose(
    name: str, sections: list[Section], choice: str | None
) -> tuple[ComdatChoice, list[LinkError]]:
    selections = {section.comdat.selection for section in sections if section.comdat}
    if len(selections) > 1:
        raise Unsupported(f"the COMDAT sections for {name} ask for different selections")
    (selection,) = selections
    rule, largest = _RULES.get(selection, "pe.comdat-selection"), max(s.size for s in sections)
    eligible = [s for s in sections if selection != SELECT.LARGEST or s.size == largest]
    winner = next((s for s in eligible if s.file == choice), eligible[0])
    distinct: dict[SELECT, set[object]] = {
        SELECT.NODUPLICATES: {*sections},
        SELECT.SAME_SIZE: {section.size for section in sections},
        SELECT.EXACT_MATCH: {(section.size, section.data) for section in sections},
    }
    files = " and in ".join(section.file for section in sections)
    message = f"duplicate symbol {name}: defined in {files}, with the selection {selection.name}"
    error = LinkError(ErrorKind.DUPLICATE, rule, message, name)
    outcome = ComdatChoice(winner, tuple(sections), tuple(s.file for s in eligible), rule)
    return outcome, [error] if len(distinct.get(selection, ())) > 1 else []
