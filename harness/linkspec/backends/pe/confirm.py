"""Facts that only the plan can state hold of the image if the audit saw them there."""

from collections.abc import Iterator, Sequence

from linkmodel.pe.plan import Plan
from linkmodel.pe.symbols import Kind
from linkspec.backends.pe.layout import piece_of
from linkspec.backends.pe.plan_facts import own_members
from linkspec.backends.pe.result import PeAudit
from linkspec.facts.plan import plain
from linkspec.recover.pieces import is_blank
from linkspec.spec.pe import PeFacts


def unconfirmed(facts: PeFacts, _plan: Plan, audit: PeAudit, _own_files: object) -> dict[str, str]:
    reasons = {
        f"resolves.{n}": _resolution(audit, n, stated) for n, stated in facts.resolves.items()
    }
    reasons |= dict(_members(audit)) if facts.members is not None else {}
    reasons["order"] = _order(audit, facts.order)
    for name, export in facts.exports.items():
        if not isinstance(export, bool) and export.data is not None and name not in audit.offered:
            reasons[f"exports.{name}"] = "only an import library could show whether it is data"
    kept = {imported.symbol for imported in audit.slots.values() if imported}
    for name in (n for n, stated in facts.imports.items() if stated == "absent" and n in kept):
        reasons[f"imports.{name}"] = "nothing needs it, but the linker kept it, as it may"
    return {fact: why for fact, why in reasons.items() if why}


def _order(audit: PeAudit, names: Sequence[str]) -> str | None:
    last = -1
    for name in names:
        definition = audit.plan.symbols[name].definition
        if (address := audit.place_of(definition)) is None or definition.section in audit.guessed:
            return f"{name} has no sure place"
        if address < last:
            return (
                f"{name} comes earlier, and the audit holds no linker to the order of its section"
            )
        last = address
    return None


def _resolution(audit: PeAudit, name: str, stated: str) -> str | None:
    target = audit.plan.symbols[name]
    if name not in audit.confirmed:
        return "no reference to it was followed"
    if plain(target.origin) != plain(stated):
        return f"the linker may take it from {target.origin}, and its image is as if it had"
    section = target.definition.section
    if section is None or name in audit.plan.free:
        return None
    for loser in target.losers:
        if loser.kind is Kind.COMMON and is_blank(piece_of(section)):
            return f"its zeros cannot be told from those of the COMMON in {loser.file}"
        if loser.section and loser.section.data == section.data:
            return f"its section cannot be told from {loser.section}"
    return None


def _members(audit: PeAudit) -> Iterator[tuple[str, str]]:
    for member in own_members(audit.plan):
        sections = (s for s in member.sections if s.size and s not in audit.guessed)
        if member not in audit.plan.objects:
            if member.name not in audit.absent:
                yield f"members.{member.name}", "it has too few bytes of its own to look for"
        elif not any(section in audit.places for section in sections):
            yield f"members.{member.name}", "none of its sections has a sure place"
