"""Identical code folding, `--icf`: of functions that do the same, one copy serves all.

Equal bytes are not enough. The relocations must lead to the same places, and the unwind records
must agree (rule icf.folds-equals). Folding two callees can make their callers equal, so the search
is repeated until it finds nothing. Functions that are equal only through a cycle stay apart.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET, is_eh_frame, split_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol


def find_folds(plan: Plan) -> dict[Section, Section]:
    """For each section that is left out, the one that stands for it."""
    if plan.command.icf == "none":
        return {}
    frames = _unwind_records(plan)
    pinned = _addresses_taken(plan) if plan.command.icf == "safe" else set()
    # The most strictly aligned copy comes first, and so is the one that is kept.
    candidates = [s for s in plan.live if _is_foldable(s) and s not in pinned]
    candidates.sort(key=lambda section: -section.align)
    folds: dict[Section, Section] = {}
    while True:
        first: dict[Hashable, Section] = {}
        found = {}
        for section in candidates:
            meaning = _meaning(plan, section, folds), *frames[section]
            if (kept := first.setdefault(meaning, section)) is not section:
                found[section] = kept
        if found == folds:
            return folds
        folds = found


def _is_foldable(section: Section) -> bool:
    """Other code, such as `.init`, may run on into its neighbour."""
    is_function = section.name.startswith(".text.") and section.is_code and section.is_loaded
    return is_function and bool(section.data) and not section.flags & SHF.WRITE


def _meaning(plan: Plan, section: Section, folds: Mapping[Section, Section]) -> Hashable:
    def denoted(target: ResolvedSymbol) -> Hashable:
        home = target.definition.section
        if target.preemptible or home is None:
            return target
        where = None if home is section else folds.get(home, home)  # None is its own label.
        return where, target.definition.value, target.definition.type

    targets = plan.targets[plan.live[section]]
    fields = ((r.offset, r.type, r.addend, denoted(targets[r.symbol])) for r in section.relocations)
    return section.data, *fields


def _unwind_records(plan: Plan) -> Mapping[Section, list[Hashable]]:
    """One with an exception table or a personality routine is equal to no other."""
    found: dict[Section, list[Hashable]] = defaultdict(list)
    for table in filter(is_eh_frame, plan.live):
        file = plan.live[table]
        records = {record.offset: record for record in split_eh_frame(table)}
        for fde in records.values():
            if fde.function is None or fde.cie is None:
                continue
            symbol, cie = file.symbols[fde.function.symbol], records[fde.cie]
            rules = table.data[cie.offset : cie.offset + cie.size]
            rules += table.data[fde.offset + PC_BEGIN_OFFSET : fde.offset + fde.size]
            if code := file.section_of(symbol):
                named = [(r, file.symbols[r.symbol]) for r in fde.relocations]
                labels = [(r.offset - fde.offset, r.type, s.value + r.addend) for r, s in named]
                is_plain = all(file.section_of(s) is code for _, s in named) and not cie.relocations
                found[code].append((*labels, rules) if is_plain else code)
    return found


def _addresses_taken(plan: Plan) -> set[Section | None]:
    """`--icf=safe` folds what no program can compare: what is only called, and not exported."""
    taken = {target.definition.section for target in plan.exports}
    for section, file in plan.live.items():
        if not section.is_loaded or is_eh_frame(section):
            continue
        for relocation in section.relocations:
            operand = plan.arch.relocations[relocation.type].operand
            is_call = operand in (Operand.CALL, Operand.PAIRED)
            if not (is_call and section.is_code):
                taken.add(plan.targets[file][relocation.symbol].definition.section)
    return taken
