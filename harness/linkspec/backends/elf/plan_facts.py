"""Compares a spec's facts with the plan of an ELF link, and with what the audit could confirm."""

import difflib
import os
from collections.abc import Collection

from linkmodel.formats.elf.abi import STT
from linkmodel.formats.elf.read import demangle
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.result import Audit
from linkspec.facts.plan import Contradictions, check_members, contradicted, plain
from linkspec.facts.wording import complaint, export, listing, needs, stated_export, word_for
from linkspec.results import Finding
from linkspec.spec.file_facts import FileFacts, SymbolFacts
from linkspec.spec.vocabulary import BINDINGS, VISIBILITIES


def check_plan_facts(
    name: str, facts: FileFacts, plan: Plan, own_files: Collection[str]
) -> list[Finding]:
    return contradicted(
        name,
        _resolves(facts, plan, own_files),
        check_members(facts, (m.file.name for m in plan.members if plain(m.archive) in own_files)),
        _needed(facts, plan, own_files),
        _exports(facts, plan),
        _symbols(facts, plan),
    )


def unconfirmed(
    facts: FileFacts, plan: Plan, audit: Audit, own_files: Collection[str]
) -> dict[str, str]:
    """Map each fact about resolution that the audit could not confirm to the reason."""
    answers = {
        f"resolves.{symbol}": audit.confirms_resolution(resolved_name(plan, symbol))
        for symbol in facts.resolves
    }
    if facts.members is not None:
        taken = {member.file.name for member in plan.members}
        for archive in filter(own_files.__contains__, plan.archives):
            for member in plan.archives[archive]:
                answers[f"members.{member}"] = audit.confirms_member(member, member in taken)
    return {fact: why for fact, why in answers.items() if why}


def resolved_name(plan: Plan, name: str) -> str:
    """Return the name that a reference to `name` resolves to under `--wrap`."""
    if name in plan.command.wrap:
        return f"__wrap_{name}"
    real = name.removeprefix("__real_")
    return real if real in plan.command.wrap else name


def _targets(plan: Plan, name: str) -> list[ResolvedSymbol]:
    """Return the global symbol of this name, or else all the local ones."""
    if name in plan.symbols:
        return [plan.symbols[name]]
    everything = (target for targets in plan.targets.values() for target in targets)
    return [t for t in everything if t.name == name and t.definition.type != STT.FILE]


def _resolves(facts: FileFacts, plan: Plan, own_files: Collection[str]) -> Contradictions:
    for name, stated in facts.resolves.items():
        targets = _targets(plan, resolved_name(plan, name))
        if not targets:
            says = f"never mentions {name}{_suggestion(plan, name)}"
            yield f"resolves.{name}", "resolution.only-definition", says
        elif not any(plain(stated) in _origins(plan, t, own_files) for t in targets):
            says = f"resolves {name} to {listing(t.origin for t in targets)}, not {stated}"
            yield f"resolves.{name}", targets[0].rule, says


def _suggestion(plan: Plan, name: str) -> str:
    """Suggest a similar name. A C++ name is matched demangled, but a spec must use the mangled
    one."""
    spellings = {demangle(known): known for known in plan.symbols}
    close = difflib.get_close_matches(name, spellings, n=1)
    return f"; did you mean `{spellings[close[0]]}`?" if close else ""


def _origins(plan: Plan, target: ResolvedSymbol, own_files: Collection[str]) -> set[str]:
    """Return the names by which a spec may refer to the file that defines this symbol.

    A system file may be given by its base name, and a shared library also by its SONAME."""
    origin = plain(target.origin)
    names = {origin}
    if origin.partition("(")[0] not in own_files:
        names.add(os.path.basename(origin))
    if target.definition.kind is Kind.SHARED:
        names.add(plan.library(target.definition.file).needed_name)
    return names


def _needed(facts: FileFacts, plan: Plan, own_files: Collection[str]) -> Contradictions:
    if facts.needed is None:
        return
    own = [library for library in plan.needed if plain(library.name) in own_files]
    if len(own) != len(facts.needed) or any(
        plain(name) not in (plain(library.name), plain(library.needed_name))
        for name, library in zip(facts.needed, own, strict=True)
    ):
        yield "needed", "library.needed", needs((each.needed_name for each in own), facts.needed)


def _exports(facts: FileFacts, plan: Plan) -> Contradictions:
    exports = {(t.name, t.version, t.hidden_version) for t in plan.exports}
    for copy in (target.definition for target in plan.copied):
        aliases = plan.library(copy.file).aliases(copy)
        exports |= {(a.name, a.version, a.is_hidden_version) for a in aliases}
    for name, stated in facts.exports.items():
        if name in plan.symbols and plan.symbols[name].definition.kind is Kind.LINKER:
            continue  # Linkers differ on which of their own names they export.
        found = sorted((export(*e) for e in exports if e[0] == name), key=lambda e: e.label)
        says = complaint("elf", "export", name, stated_export(stated), found)
        yield f"exports.{name}", "export.defined", says


def _symbols(facts: FileFacts, plan: Plan) -> Contradictions:
    """Check the stated bindings and visibilities. A linker may change them in its output, so they
    are compared with the plan."""
    for name, stated in facts.symbols.items():
        target = plan.symbols.get(name)
        if not isinstance(stated, SymbolFacts) or target is None:
            continue
        if target.definition.kind not in (Kind.SECTION, Kind.COMMON, Kind.ABSOLUTE):
            continue
        bind = word_for(target.definition.bind, BINDINGS)
        if stated.bind not in (None, bind, "local" if target.is_local else bind):
            yield f"symbols.{name}", target.rule, f"has {name} as {bind}, not {stated.bind}"
        if stated.visibility not in (None, seen := word_for(target.visibility, VISIBILITIES)):
            says = f"has {name} as {seen}, not {stated.visibility}"
            yield f"symbols.{name}", "visibility.strictest-wins", says
