"""Under `--icf=safe`, two functions whose addresses a program can compare must stay apart.

An address is *significant* if the output exports the function, or if a live section takes it. An
object's `.llvm_addrsig` lists the symbols whose addresses matter to that object. Without such a
table, C++ names are left out, as constructors and virtual functions have no significant address.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from linkmodel.formats.elf.abi import SHT, STT
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.packed import decode_addrsig
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.inputs.pieces import Reference, Role
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.seeds import exported_as
from linkspec.backends.elf.audit.layout.solver import PlacementSolver
from linkspec.backends.elf.audit.sites.identity import takes_address
from linkspec.backends.elf.audit.tally import Fault, Faults

_MANGLED = "_Z"


class _Significant(NamedTuple):
    address: int
    section: Section
    why: Reference | str
    """The site that takes the address, or the name that is exported."""


def check_safe_folding(solver: PlacementSolver) -> Faults:
    first_at: dict[int, _Significant] = {}
    for each in (*_taken(solver), *_exported(solver)):
        first = first_at.setdefault(each.address, each)
        if first.section is not each.section:
            message = f"{first.section} and {each.section} were folded, though both addresses"
            message += " are taken" if isinstance(each.why, Reference) else " can be compared"
            details = tuple(
                describe.site(solver, why) if isinstance(why, Reference) else f"{why} is exported"
                for why in (first.why, each.why)
            )
            yield Fault("icf.folds-equals", "safe", message, details)


def _taken(solver: PlacementSolver) -> Iterator[_Significant]:
    plan = solver.plan
    listed_by = cache(partial(_listed_sections, plan))
    for site, trace in solver.sites():
        goal, target = site.goal, site.target
        if not (goal and goal.section and goal.section.is_code and goal.size):
            continue
        is_internal = site.piece.role is Role.FRAME or goal is site.piece
        if is_internal or not site.piece.section or not takes_address(site):
            continue
        if trace.claim is None or not (solver.agrees(site, trace) and solver.is_certain(goal)):
            continue
        listed = listed_by(plan.live[site.piece.section])
        if listed is None:
            is_named = target.name != goal.section.name and not site.distance
            is_significant = is_named and not target.name.startswith(_MANGLED)
        else:
            is_significant = goal.section in listed
        if is_significant:
            yield _Significant(solver.places[goal], goal.section, site)


def _listed_sections(plan: Plan, file: ElfFile) -> set[Section | None] | None:
    """Return the sections of the symbols in the object's `.llvm_addrsig`, or None if it has none.

    A tool that renumbers the symbols clears the table's `sh_link`, and linkers then ignore it."""
    table = next((s for s in file.sections if s.type == SHT.LLVM_ADDRSIG and s.link), None)
    if table is None:
        return None
    targets = plan.targets[file]
    return {targets[n].definition.section for n in decode_addrsig(table.data) if n < len(targets)}


def _exported(solver: PlacementSolver) -> Iterator[_Significant]:
    for target in solver.plan.exports:
        own = target.definition
        is_function = own.type == STT.FUNC and own.size and not target.name.startswith(_MANGLED)
        if not (is_function and own.section) or solver.plan.is_ambiguous(target):
            continue
        if symbol := exported_as(solver.memory, target):
            yield _Significant(symbol.value, own.section, target.name)
