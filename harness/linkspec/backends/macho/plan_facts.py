"""Checks a spec's facts against the Mach-O plan, and lists those that the audit cannot confirm."""

from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import Unsupported
from linkmodel.link.resolve.rank import Rank
from linkmodel.link.symbols import Kind
from linkmodel.macho.file import MachO
from linkmodel.macho.plan import Plan
from linkmodel.macho.references import read_object
from linkmodel.macho.resolve import HEADER_NAMES, ResolvedSymbol
from linkspec.backends.macho.audit import MachOAudit
from linkspec.backends.macho.build import SYSTEM_STUB
from linkspec.backends.macho.layout import MachOLayout
from linkspec.backends.macho.pointers import BINDER
from linkspec.facts.plan import Contradictions, check_members, contradicted, plain
from linkspec.facts.wording import needs
from linkspec.recover.pieces import fits, is_blank, occurrences
from linkspec.results import Finding
from linkspec.spec.macho import MachOFacts, MachOSymbol

_DISTINCTIVE_SIZE = 4


def check_plan(name: str, facts: MachOFacts, plan: Plan, _own_files: object) -> list[Finding]:
    checks = (_resolves, _files, _header, _exports, _symbols)
    return contradicted(name, *(check(facts, plan) for check in checks))


def _unmentioned(name: str, plan: Plan) -> str:
    hint = f"; did you mean `_{name}`?" if f"_{name}" in plan.symbols else ""
    return f"never mentions {name}{hint}"


def _resolves(facts: MachOFacts, plan: Plan) -> Contradictions:
    for name, stated in facts.resolves.items():
        if (target := plan.symbols.get(name)) is None:
            yield f"resolves.{name}", "resolution.only-definition", _unmentioned(name, plan)
            continue
        origins = {target.origin}
        if target.kind is Kind.SHARED and target.library:
            origins |= {target.library.install_name, target.library.exports[name].home}
        if plain(stated) not in map(plain, origins):
            says = f"resolves {name} to {target.origin}, not {stated}"
            yield f"resolves.{name}", target.rule, says


def _files(facts: MachOFacts, plan: Plan) -> Contradictions:
    yield from check_members(facts, (member.name for member in plan.members))
    own = [library.install_name for library in plan.needed if library.name != SYSTEM_STUB.name]
    if facts.needed is not None and tuple(dict.fromkeys(own)) != facts.needed:
        yield "needed", "macho.dylibs", needs(own, facts.needed)


def _header(facts: MachOFacts, plan: Plan) -> Contradictions:
    if (stated := facts.header) is None:
        return
    kind, entry = plan.command.type.name.lower(), plan.command.entry or "none"
    if stated.type not in (None, kind):
        yield "header", "macho.structure", f"is of the type {kind}, not {stated.type}"
    if stated.machine not in (None, plan.cpu):
        yield "header", "macho.structure", f"is for {plan.cpu}, not {stated.machine}"
    location = plan.location_of(entry) if plan.command.entry else None
    aliases = [s.name for s in location.atom.symbols] if location and location.atom else []
    if stated.entry not in (None, entry, *aliases) and not plan.command.folds:
        yield "header", "structure.entry", f"starts at {entry}, not at {stated.entry}"


def _exports(facts: MachOFacts, plan: Plan) -> Contradictions:
    for name, stated in facts.exports.items():
        if stated and name not in plan.exports and not name.startswith("__mh_"):
            says = f"does not export {name}" if name in plan.symbols else _unmentioned(name, plan)
            yield f"exports.{name}", "macho.exports", says
        elif not stated and plan.exports.get(name):
            yield f"exports.{name}", "macho.exports", f"exports {name}"
        elif not stated and name not in plan.symbols and f"_{name}" in plan.exports:
            yield f"exports.{name}", "macho.exports", _unmentioned(name, plan)


def _symbols(facts: MachOFacts, plan: Plan) -> Contradictions:
    for name, stated in facts.symbols.items():
        target = plan.symbols.get(name)
        if target is None and _is_mistaken(name, stated, plan):
            yield f"symbols.{name}", "macho.symbols", _unmentioned(name, plan)
        if target is None or not isinstance(stated, MachOSymbol):
            continue
        home = target.library.install_name if target.library else "flat"
        home = "none" if target.definitions else "flat" if plan.command.is_flat else home
        if stated.library not in (None, home):
            yield f"symbols.{name}", target.rule, f"takes {name} from {home}, not {stated.library}"
        bind = "weak" if target.is_weak else "global"
        if plan.exports.get(name) and stated.bind not in (None, bind):
            yield f"symbols.{name}", target.rule, f"has {name} as {bind}, not {stated.bind}"


def _is_mistaken(name: str, stated: object, plan: Plan) -> bool:
    """For a name that is not a global symbol: whether the spec must be wrong to state facts of it,
    as when it has left out the leading underscore."""
    own = {symbol.name for obj in plan.objects for symbol in obj.file.symbols}
    if name in own or name in (*HEADER_NAMES, BINDER, "__dyld_private"):
        return False
    return stated != "absent" or f"_{name}" in own


def unconfirmed(
    facts: MachOFacts, plan: Plan, audit: MachOAudit, _own_files: object
) -> dict[str, str]:
    names = {f"resolves.{name}": name for name in facts.resolves}
    if (layout := audit.layout) is None:
        stated = [*names] if facts.members is None else [*names, "members"]
        return dict.fromkeys(stated, "the output's layout could not be recovered")
    reasons = {fact: _why_unconfirmed(plan.symbols[name], layout) for fact, name in names.items()}
    if facts.members is not None:
        # An extracted member is confirmed by finding its atoms, and any other by not finding them.
        for member in plan.members:
            is_seen = any(atom.file == member.name for atom in layout.places)
            reasons[f"members.{member.name}"] = None if is_seen else "none of it is kept"
        for member in plan.unextracted:
            reasons[f"members.{member.name}"] = _why_not_absent(member, layout)
    return {fact: why for fact, why in reasons.items() if why}


def _why_unconfirmed(target: ResolvedSymbol, layout: MachOLayout) -> str | None:
    if not target.definitions:
        is_used = target.name in layout.plan.imported_names or target.kind is Kind.LINKER
        return None if is_used else "nothing that is kept refers to it"
    address = layout.address_of(target.name)
    winner = target.definitions[0]
    if address is None or winner.location.atom in layout.recovery.guessed:
        return "the audit could not tell where it is"
    for loser in target.definitions[1:]:
        atom, offset = loser.location
        # The export trie shows whether a weak definition won. COMMONs differ only in their size.
        is_told_apart = loser.rank is winner.rank is Rank.COMMON or (
            (loser.rank is Rank.WEAK) != target.is_weak and target.name in layout.image.exports
        )
        if atom and not is_told_apart and fits(atom, address - offset, layout.regions):
            return f"the definition in {loser.file} has the same bytes"
    return None


def _why_not_absent(member: MachO, layout: MachOLayout) -> str | None:
    try:
        atoms = [atom for own in read_object(member).atoms.values() for atom in own]
    except (FormatError, Unsupported) as why:
        return f"it could not be looked for: {why}"
    for atom in (atom for atom in atoms if not is_blank(atom) and atom.size >= _DISTINCTIVE_SIZE):
        places = occurrences(atom, layout.regions)
        homes = [s for s in layout.image.file.sections if s.name == atom.section.name]
        for at in (at for at in places if any(0 <= at - s.address < s.size for s in homes)):
            if not layout.recovery.piece_at(at):
                return f"the bytes of {atom} are in the output, at {at:#x}"
    return None
