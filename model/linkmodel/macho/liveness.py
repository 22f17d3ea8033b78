"""The atoms that an output must have, and the initialisers that it must run."""

from collections.abc import Sequence

from linkmodel.link.errors import Unsupported
from linkmodel.macho.abi import MH, MH_FLAG, N_DESC, S_ATTR, S
from linkmodel.macho.atoms import Atom, Reference
from linkmodel.macho.file import MachO
from linkmodel.macho.inputs import Found, InputArchive
from linkmodel.macho.plan import Plan


def initialisers(plan: Plan, inputs: Sequence[Found]) -> list[tuple[Atom, Reference]]:
    """The initialisers in the order in which they must run, which is that of the files.

    A linker may rewrite their table in another form, so that table is not among the live atoms."""
    found = [
        (atom, reference)
        for obj in plan.objects
        for section, atoms in obj.atoms.items()
        if section.type == S.MOD_INIT_FUNC_POINTERS
        for atom in atoms
        for reference in atom.references
    ]
    listed = [
        each.name
        for file, _ in inputs
        for each in (file.members if isinstance(file, InputArchive) else [file])
    ]
    files = list(dict.fromkeys(atom.file for atom, _ in found))
    called_for = [m for m, why in plan.members.items() if m.name in files and why[0] != "-"]
    last_object = max((listed.index(f.name) for f, _ in inputs if isinstance(f, MachO)), default=0)
    is_plain = len(called_for) < 2 and all(listed.index(m.name) > last_object for m in called_for)
    if len(files) > 1 and not (is_plain and files == sorted(files, key=listed.index)):
        raise Unsupported("linkers differ on the order of archive members' initialisers")
    return found


def live_atoms(plan: Plan, names_exports: bool) -> list[Atom]:
    """In input order. `names_exports`: the command line lists the symbols to export."""
    command = plan.command
    winners = {symbol.location.atom for symbol in plan.symbols.values() if symbol.location}
    losers = {d.location.atom for t in plan.symbols.values() for d in t.definitions[1:]} - winners
    atoms = [
        atom
        for obj in plan.objects
        for section, own in obj.atoms.items()
        if section.type != S.MOD_INIT_FUNC_POINTERS
        for atom in own
        if atom not in losers or not obj.file.flags & MH_FLAG.SUBSECTIONS_VIA_SYMBOLS
    ]
    names = [*filter(None, [command.entry]), *command.values("-u")]
    if not command.has("-dead_strip"):
        roots, names = atoms, list(plan.symbols)
    else:
        roots = [atom for atom in atoms if _is_kept(atom)]
        if command.type is not MH.EXECUTE or command.has("-export_dynamic") or names_exports:
            names += (name for name, must in plan.exports.items() if must)
    locations = map(
        plan.location_of, [*names, *(reference.target for _, reference in plan.initialisers)]
    )
    live = dict.fromkeys(
        [*roots, *(location.atom for location in locations if location and location.atom)]
    )
    pending = list(live)
    while pending:
        for atom in plan.referred(pending.pop()):
            if atom not in live:
                live[atom] = None
                pending.append(atom)
    order = {atom: number for number, atom in enumerate(atoms)}
    return sorted(live, key=lambda atom: order.get(atom, len(order)))


def _is_kept(atom: Atom) -> bool:
    flags = N_DESC.NO_DEAD_STRIP | N_DESC.REFERENCED_DYNAMICALLY
    is_marked = any(symbol.description & flags for symbol in atom.symbols)
    return is_marked or bool(atom.section.flags & S_ATTR.NO_DEAD_STRIP)
