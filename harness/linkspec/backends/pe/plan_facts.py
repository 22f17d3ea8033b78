"""Holding a spec against the plan of a PE link. A finding here is the spec's fault."""

from collections.abc import Iterator
from itertools import pairwise

from linkmodel.pe.coff import CoffFile, Section
from linkmodel.pe.library import Import
from linkmodel.pe.plan import Plan, Reference
from linkmodel.pe.symbols import Kind
from linkspec.backends.pe.build import RUNTIME_LIBRARY
from linkspec.facts.pe import dlls
from linkspec.facts.plan import Contradictions, check_members, contradicted, plain
from linkspec.facts.reader import Entry
from linkspec.facts.wording import complaint, needs, stated_export
from linkspec.results import Finding
from linkspec.spec.pe import BASED_NAMES, PeFacts


def check_plan(name: str, facts: PeFacts, plan: Plan, _own_files: object) -> list[Finding]:
    checks = (_header, _resolves, _members, _exports, _imports, _base_relocations, _order)
    return contradicted(name, *(check(facts, plan) for check in checks))


def own_members(plan: Plan) -> list[CoffFile]:
    """The objects in the spec's own libraries, taken or not."""
    own = (library for library in plan.libraries if library.name != RUNTIME_LIBRARY)
    return [member for each in own for member in each.members if isinstance(member, CoffFile)]


def moving_fields(plan: Plan) -> Iterator[tuple[Section, Reference]]:
    """The fields that need a base relocation."""
    if plan.command.is_fixed:
        return
    for section in filter(plan.live.__contains__, plan.kept):
        for reference in plan.kept[section]:
            if reference.relocation.type.based and reference.definition.kind is not Kind.ABSOLUTE:
                yield section, reference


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
            origins = map(plain, (target.origin, *plan.free.get(name, ())))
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


def import_traits(plan: Plan, imported: Import) -> dict[str, object]:
    key = "ordinal" if isinstance(imported.wanted, int) else "name"
    traits = {"dll": imported.dll, "delayed": plan.is_delayed(imported), key: imported.wanted}
    return {"ordinal": None, "name": None, **traits}


def _imports(facts: PeFacts, plan: Plan) -> Contradictions:
    live = [imported for imported in plan.imports if imported in plan.live]
    for name, stated in facts.imports.items():
        found = (Entry(import_traits(plan, each)) for each in live if each.symbol == name)
        yield f"imports.{name}", "pe.import", complaint("pe", "import", name, stated, found)
    needed = dlls([imported.dll for imported in live if not plan.is_delayed(imported)])
    if facts.needed is not None and needed != dlls(facts.needed):
        yield "needed", "pe.import", needs(needed, facts.needed)


def _spellings(plan: Plan, reference: Reference) -> Iterator[tuple[str, int]]:
    """Symbols and addends. Where clang writes `x`, GNU as writes `.data+8` for the same."""
    addend, section = reference.relocation.addend, reference.definition.section
    yield reference.name, addend
    if section and reference.name == section.name:
        file = next(file for file in plan.objects if section in file.sections)
        own = [
            s for s in file.symbols.values() if s.section == section.number and s.value <= addend
        ]
        nearest = max((symbol.value for symbol in own), default=0)
        yield from ((symbol.name, addend - nearest) for symbol in own if symbol.value == nearest)


def _base_relocations(facts: PeFacts, plan: Plan) -> Contradictions:
    if not facts.relocations:
        return
    entries: list[dict[str, object]] = [
        {"section": section.group, "type": BASED_NAMES[reference.relocation.type.based or 0]}
        | {"symbol": symbol, "addend": addend}
        for section, reference in moving_fields(plan)
        for symbol, addend in _spellings(plan, reference)
    ]
    for number, stated in enumerate(facts.relocations):
        if stated.symbol or stated.addend is not None:
            is_known = not stated.symbol or any(
                stated.symbol == s.name for file in plan.objects for s in file.symbols.values()
            )
            says = complaint("pe", "relocation", "", stated, map(Entry, entries))
            says = says if is_known else f"never mentions {stated.symbol}"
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
