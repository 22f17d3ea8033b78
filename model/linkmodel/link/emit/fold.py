"""Identical code folding, `--icf`: of several identical functions, only one copy is kept.

Equal bytes are not enough. The relocations must lead to the same places, and the unwind records
must agree (rule icf.folds-equals). Folding two callees can make their callers equal, so those are
compared again, until nothing changes. Functions that are equal only through a cycle stay apart.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET, is_eh_frame, split_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import NONE
from linkmodel.link.emit.references import rows_of
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol
from linkmodel.link.unwind_index import index_entries


def find_folds(plan: Plan) -> dict[Section, Section]:
    """Maps each section that is left out to the equal section that is kept."""
    if plan.command.icf == "none":
        return {}
    frames = _unwind_records(plan)
    pinned = _addresses_taken(plan) if plan.command.icf == "safe" else set()
    unique = filter(None, map(plan.symbols.get, plan.command.requested("keep-unique")))
    pinned |= {target.definition.section for target in unique if target.definition.section}
    # The most strictly aligned copy comes first, and so is the one that is kept.
    candidates = [s for s in plan.live if _is_foldable(s) and s not in pinned]
    candidates.sort(key=lambda section: -section.align)
    copies = Counter(section.data for section in candidates)
    candidates = [section for section in candidates if copies[section.data] > 1]
    labels = _label_equals(plan, candidates, frames)
    kept: dict[Section, Section] = {}
    folds = {section: kept.setdefault(labels[section], section) for section in candidates}
    return {section: other for section, other in folds.items() if other is not section}


def _label_equals(
    plan: Plan, candidates: list[Section], frames: Mapping[Section, list[Hashable]]
) -> dict[Section, Section]:
    """Sorts the candidates into classes of equal sections, each labelled by one member."""
    callers: dict[Section | None, list[Section]] = defaultdict(list)
    for section in candidates:
        targets = plan.targets[plan.live[section]]
        for relocation in section.relocations:
            callers[targets[relocation.symbol].definition.section].append(section)

    labels = {section: section for section in candidates}
    members = {section: [section] for section in candidates}
    first: dict[Hashable, Section] = {}
    pending = candidates
    while pending:
        relabelled = []
        for section in pending:
            fingerprint = _fingerprint(plan, section, labels), *frames[section]
            pair = labels[section], labels[first.setdefault(fingerprint, section)]
            fewer, more = sorted(pair, key=lambda label: len(members[label]))
            if fewer is not more:  # The smaller class moves, so that no section moves often.
                moved = members.pop(fewer)
                members[more] += moved
                labels.update(dict.fromkeys(moved, more))
                relabelled += moved
        pending = list(dict.fromkeys(caller for s in relabelled for caller in callers[s]))
    return labels


def _is_foldable(section: Section) -> bool:
    """Only a function's own section is. Other code, such as `.init`, may run into its neighbour."""
    is_function = section.name.startswith(".text.") and section.is_code and section.is_loaded
    return is_function and bool(section.data) and not section.flags & SHF.WRITE


def _fingerprint(plan: Plan, section: Section, labels: Mapping[Section, Section]) -> Hashable:
    """The section's bytes and relocations, with each target section replaced by its label."""

    def denoted(target: ResolvedSymbol) -> Hashable:
        home = target.definition.section
        if target.preemptible or home is None:
            return target
        where = None if home is section else labels.get(home, home)  # None means recursion.
        return where, target.definition.value, target.definition.type

    targets = plan.targets[plan.live[section]]
    fields = ((r.offset, r.type, r.addend, denoted(targets[r.symbol])) for r in section.relocations)
    return section.data, *fields


def _unwind_records(plan: Plan) -> Mapping[Section, list[Hashable]]:
    """Returns each section's unwind records in a form that can be compared.

    A function with an exception table or a personality routine is made unequal to every other."""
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
    for code, entries in index_entries(plan).items():
        found[code] += entries
    return found


def _addresses_taken(plan: Plan) -> set[Section | None]:
    """The sections that `--icf=safe` must not fold, because a program could compare their
    addresses: those that are exported, or that anything but a call refers to."""
    taken = {target.definition.section for target in plan.exports}
    inputs, rows = plan.inputs, rows_of(plan.arch)
    sites = inputs.sites_of((plan.is_live & inputs.is_loaded & ~inputs.is_eh_frame).nonzero()[0])
    is_branch = rows.where(lambda row: row.operand in (Operand.CALL, Operand.PAIRED))
    is_code = inputs.sections.flags[inputs.sites.section[sites]] & SHF.EXECINSTR.value != 0
    is_call = is_code & is_branch[rows.of_types(inputs.sites.type[sites])]
    homes = plan.target_columns.section[inputs.sites.symbol[sites[~is_call]]]
    return taken | set(inputs.listed(homes[homes != NONE]))
