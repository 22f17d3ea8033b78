"""Checks a spec's facts against the PE plan, and lists those that the audit could not confirm."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from linkmodel.pe.coff import CoffFile
from linkmodel.pe.library import Import
from linkmodel.pe.plan import Plan, Reference
from linkmodel.pe.symbols import Kind
from linkspec.backends.pe.build import RUNTIME_LIBRARY
from linkspec.backends.pe.layout import piece_of
from linkspec.backends.pe.result import PeAudit
from linkspec.facts.pe import dlls
from linkspec.facts.plan import Contradictions, check_members, contradicted, plain
from linkspec.facts.reader import Entry
from linkspec.facts.wording import complaint, needs, stated_export
from linkspec.recover.pieces import is_blank
from linkspec.results import Finding
from linkspec.spec.pe import BASED_NAMES, PeFacts


def check_plan(name: str, facts: PeFacts, plan: Plan, _own_files: object) -> list[Finding]:
    checks = (_header, _resolves, _members, _exports, _imports, _base_relocations, _order)
    return contradicted(name, *(check(facts, plan) for check in checks))


def own_members(plan: Plan) -> list[CoffFile]:
    """The objects in the spec's own libraries, whether or not they are extracted."""
    own = (library for library in plan.libraries if library.name != RUNTIME_LIBRARY)
    return [member for each in own for member in each.members if isinstance(member, CoffFile)]


def _header(facts: PeFacts, plan: Plan) -> Contradictions:
    if facts.header:
        command = plan.command
        found: dict[str, object] = {"type": "dll" if command.is_dll else "exe", "machine": "x86_64"}
        found |= {"entry": command.entry or "none", "movable": not command.is_fixed}
        found["base"] = facts.header.base if command.base is None else command.base
        says = complaint("pe", "header", "", facts.header, [Entry(found)], what="a header")
        yield "header", "pe.structure", says


def _resolves(facts: PeFacts, plan: Plan) -> Contradictions:
    for name, stated in facts.resolves.items():
        fact = f"resolves.{name}"
        if target := plan.symbols.get(name):
            says = f"resolves {name} to {target.origin}, not {stated}"
            origins = map(plain, (target.origin, *plan.alternatives.get(name, ())))
            yield fact, target.rule, None if plain(stated) in origins else says
        else:
            yield fact, "resolution.only-definition", f"never mentions a global {name}"


def _members(facts: PeFacts, plan: Plan) -> Contradictions:
    return check_members(facts, (m.name for m in own_members(plan) if m in plan.objects))


def _exports(facts: PeFacts, plan: Plan) -> Contradictions:
    for name, stated in facts.exports.items():
        entries = []
        for export in (export for export in plan.exports if export.name == name):
            found = {"ordinal": export.ordinal, "noname": export.noname, "data": export.is_data}
            entries.append(Entry({"forward": export.forward or "none", **found}))
        wanted = {"noname": False, **stated_export(stated)} if stated else "absent"
        yield f"exports.{name}", "pe.export", complaint("pe", "export", name, wanted, entries)


def _import_traits(plan: Plan, imported: Import) -> dict[str, object]:
    key = "ordinal" if isinstance(imported.wanted, int) else "name"
    traits = {"dll": imported.dll, "delayed": plan.is_delayed(imported), key: imported.wanted}
    return {"ordinal": None, "name": None, **traits}


def _imports(facts: PeFacts, plan: Plan) -> Contradictions:
    live = [imported for imported in plan.imports if imported in plan.live]
    for name, stated in facts.imports.items():
        found = (Entry(_import_traits(plan, each)) for each in live if each.symbol == name)
        yield f"imports.{name}", "pe.import", complaint("pe", "import", name, stated, found)
    needed = dlls([imported.dll for imported in live if not plan.is_delayed(imported)])
    if facts.needed is not None and needed != dlls(facts.needed):
        yield "needed", "pe.import", needs(needed, facts.needed)


def _spellings(plan: Plan, reference: Reference) -> Iterator[tuple[str, int]]:
    """Each symbol and addend that names the target. clang writes `x` where GNU as writes
    `.data+8`."""
    addend, section = reference.relocation.addend, reference.definition.section
    yield reference.name, addend
    if section and reference.name == section.name:
        file = next(file for file in plan.objects if section in file.sections)
        inside = (s for s in file.symbols.values() if s.section == section.number)
        own = [symbol for symbol in inside if symbol.value <= addend]
        nearest = max((symbol.value for symbol in own), default=0)
        yield from ((symbol.name, addend - nearest) for symbol in own if symbol.value == nearest)


def _base_relocations(facts: PeFacts, plan: Plan) -> Contradictions:
    if not facts.relocations:
        return
    entries = [
        Entry({"section": section.group, "type": BASED_NAMES[kind], "symbol": name, "addend": plus})
        for section, references in plan.kept.items()
        if section in plan.live and not plan.command.is_fixed
        for reference in references
        if (kind := reference.relocation.type.based) and reference.definition.kind != Kind.ABSOLUTE
        for name, plus in _spellings(plan, reference)
    ]
    known = {symbol.name for file in plan.objects for symbol in file.symbols.values()}
    for number, stated in enumerate(facts.relocations):
        if stated.symbol or stated.addend is not None:
            says = complaint("pe", "relocation", "", stated, entries)
            if stated.symbol and stated.symbol not in known:
                says = f"never mentions {stated.symbol}"
            yield f"relocations.{number}", "pe.base-relocation", says


def _order(facts: PeFacts, plan: Plan) -> Contradictions:
    places = []
    for name in facts.order:
        target = plan.symbols.get(name)
        if not target or not (section := target.definition.section) or section not in plan.live:
            yield "order", "pe.grouped-sections", f"has no global {name} in a section that is kept"
            return
        places.append((name, section, target.definition.value))
    if len(places) == 1:
        yield "order", "pe.grouped-sections", "can order no fewer than two symbols"
    for (name, first, offset), (other, second, later) in pairwise(places):
        is_sorted = first.group == second.group and first.name < second.name
        if not (offset < later if first is second else is_sorted):
            says = f"need not put {name} ({first.name}) before {other} ({second.name})"
            yield "order", "pe.grouped-sections", says


def unconfirmed(facts: PeFacts, _plan: Plan, audit: PeAudit, _own_files: object) -> dict[str, str]:
    reasons = {f"resolves.{n}": _why_unconfirmed(audit, n, to) for n, to in facts.resolves.items()}
    if facts.members is not None:
        reasons.update(_unconfirmed_members(audit))
    reasons["order"] = _unconfirmed_order(audit, facts.order)
    for name, export in facts.exports.items():
        if not isinstance(export, bool) and export.data is not None and name not in audit.offered:
            reasons[f"exports.{name}"] = "only an import library could show whether it is data"
    kept = {imported.symbol for imported in audit.slots.values() if imported}
    for name in (n for n, stated in facts.imports.items() if stated == "absent" and n in kept):
        reasons[f"imports.{name}"] = "nothing needs it, but the linker kept it, as it may"
    return {fact: why for fact, why in reasons.items() if why}


def _unconfirmed_order(audit: PeAudit, names: Sequence[str]) -> str | None:
    last = -1
    for name in names:
        definition = audit.plan.symbols[name].definition
        if (address := audit.place_of(definition)) is None or definition.section in audit.guessed:
            return f"the audit could not tell where {name} is"
        if address < last:
            why = "no rule fixes the order of its section"
            return f"{name} comes earlier, and {why}"
        last = address
    return None


def _why_unconfirmed(audit: PeAudit, name: str, stated: str) -> str | None:
    target = audit.plan.symbols[name]
    if name not in audit.confirmed:
        return "no reference to it was followed"
    if plain(target.origin) != plain(stated):
        return f"the linker may take it from {target.origin}, and its image is as if it had"
    section = target.definition.section
    if section is None or name in audit.plan.alternatives:
        return None
    for loser in target.losers:
        if loser.kind is Kind.COMMON and is_blank(piece_of(section)):
            return f"its zeros cannot be told from those of the COMMON in {loser.file}"
        if loser.section and loser.section.data == section.data:
            return f"its section cannot be told from {loser.section}"
    return None


def _unconfirmed_members(audit: PeAudit) -> Iterator[tuple[str, str]]:
    for member in own_members(audit.plan):
        sections = (s for s in member.sections if s.size and s not in audit.guessed)
        if member not in audit.plan.objects:
            if member.name not in audit.absent:
                yield f"members.{member.name}", "it has too few bytes of its own to look for"
        elif not any(section in audit.places for section in sections):
            yield f"members.{member.name}", "the audit could not tell where its sections are"
