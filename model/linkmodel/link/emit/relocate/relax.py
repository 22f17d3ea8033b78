"""Rewrites code that is more general than this link needs (rule relocation.relaxation).

Not all of it is optional. A static program may have no `__tls_get_addr` to call, a static PIE
starts to run before anything has filled its GOT, and address zero may be out of reach.
"""

from collections.abc import Callable, Collection

from linkmodel.arch.conventions import Rewrite
from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.link.emit.places import OutputSection, Place
from linkmodel.link.emit.state import TLS_START, Link, Reference
from linkmodel.link.errors import ErrorKind, LinkFailed
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol

_DESCRIPTORS = (Operand.TLS_DESCRIPTOR, Operand.TLS_DESCRIPTOR_CALL)
_DYNAMIC_TLS = (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS, *_DESCRIPTORS)
_TLS_BLOCK = ResolvedSymbol(
    TLS_START, Definition(Kind.LINKER, "", type=STT.TLS, anchor=TLS_START), "relocation.tls"
)


def relax(link: Link) -> None:
    # TLS goes first, as its sequences may end in a call through the GOT.
    if link.plan.command.is_program:
        _rewrite_all(link, _DYNAMIC_TLS, lambda reference: _simplify_tls(link, reference))
    _rewrite_all(link, [Operand.SYMBOL, Operand.CALL], lambda r: _do_without_target(link, r))
    # A script, or an option, may put any two sections far apart.
    is_scattered = link.plan.script.lays_out or link.plan.command.section_starts
    may_relax = link.plan.command.relax and not is_scattered
    if may_relax or link.plan.command.no_interpreter:
        # Half the reach is left for the tables that are yet to be made.
        size = sum(s.size + s.align for s in link.sections if s.is_loaded)
        all_is_near = size < link.cpu.reach // 2
        _rewrite_all(link, [Operand.GOT_SLOT], lambda r: _bypass_got(link, r, all_is_near))


def _rewrite_all(
    link: Link, operands: Collection[Operand], rewriter: Callable[[Reference], Rewrite | None]
) -> None:
    rows = {n: row for n, row in link.plan.arch.relocations.items() if row.operand in operands}
    replacements: list[Reference] = []
    rewritten: set[Place] = set()
    for reference in [r for r in link.references if r.relocation.type in rows]:
        section, old, target, place = reference
        rewrite = rewriter(reference) if section.is_code else None
        if rewrite is None:
            continue
        start = place.plus(rewrite.start - old.offset)
        start.write(rewrite.code)
        rewritten.update(map(start.plus, range(len(rewrite.code))))
        for new in rewrite.relocations:
            target = _TLS_BLOCK if rows[old.type].operand is Operand.TLS_MODULE_SLOTS else target
            field = place.plus(new.offset - old.offset)
            replacements.append(Reference(section, new, target, field))
    if rewritten:
        link.references = [r for r in link.references if r.place not in rewritten] + replacements


def _do_without_target(link: Link, reference: Reference) -> Rewrite | None:
    """Rule resolution.weak-undefined-is-zero."""
    section, relocation, target, _ = reference
    is_zero = target.weak_reference and target.definition.kind is Kind.UNDEFINED
    if not is_zero or target.preemptible:
        return None
    return link.cpu.without_target(section.data, relocation)


def _bypass_got(link: Link, reference: Reference, all_is_near: bool) -> Rewrite | None:
    """A slot is needless if what it would hold is a known, short distance from the code."""
    section, relocation, target, _ = reference
    if target.preemptible or target.definition.type == STT.GNU_IFUNC or link.is_dropped(target):
        return None
    place = link.address_of(target)
    if place.is_absolute or not _is_near(place, all_is_near):
        return None
    return link.cpu.bypass_got(section.data, relocation)


def _is_near(place: Place, all_is_near: bool) -> bool:
    if not isinstance(place.anchor, OutputSection):
        return all_is_near and place.offset == 0
    is_code = bool(place.anchor.flags & SHF.EXECINSTR)
    return (all_is_near or is_code) and 0 <= place.offset <= place.anchor.size


def _simplify_tls(link: Link, reference: Reference) -> Rewrite | None:
    """A program's own variables are at offsets from the thread pointer that are known now.

    Those of its libraries are at offsets that are known at start-up (rule relocation.tls)."""
    section, relocation, target, _ = reference
    operand = link.plan.arch.relocations[relocation.type].operand
    is_imported = target.preemptible and operand is not Operand.TLS_MODULE_SLOTS
    rewriter = link.cpu.to_initial_exec if is_imported else link.cpu.to_local_exec
    rewrite = rewriter(section.data, relocation)
    if rewrite is None and operand in _DESCRIPTORS:
        # The other half of the access is rewritten on its own, so this half cannot stay as it is.
        why = "is not on the instruction that the psABI prescribes"
        raise LinkFailed(link.refusal(reference, ErrorKind.BAD_INPUT, "relocation.tls", why))
    return rewrite
