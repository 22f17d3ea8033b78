"""Relaxation: rewrites code that is more general than this link needs (rule relocation.relaxation).

A load from the GOT becomes a direct reference, and a slow TLS access model becomes a faster one.
This module chooses the references to rewrite. `arch/x86_64/rewrites.py` shows the instructions.

Relaxation is not always optional. A static program may have no `__tls_get_addr` to call. A static
PIE starts to run before anything has filled its GOT. A branch may not reach an undefined weak
symbol at address zero.
"""

from collections.abc import Callable, Collection

import numpy as np

from linkmodel.arch.conventions import Rewrite, never
from linkmodel.arch.fields import read_words
from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.formats.elf.records import WORD, Relocation
from linkmodel.formats.elf.tables import Flags, Numbers, is_among
from linkmodel.link.emit.columns import distinct
from linkmodel.link.emit.places import OutputSection, Place
from linkmodel.link.emit.references import Reference
from linkmodel.link.emit.relocate.rewriting import carry_out_rewrites, counted_from
from linkmodel.link.emit.relocate.words import is_zero
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import ErrorKind, LinkFailed
from linkmodel.link.symbols import ResolvedSymbol

_DESCRIPTORS = (Operand.TLS_DESCRIPTOR, Operand.TLS_DESCRIPTOR_CALL)
_DYNAMIC_TLS = (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS, *_DESCRIPTORS)


def relax(link: Link) -> None:
    # TLS goes first, as its sequences may end in a call through the GOT.
    if link.plan.command.is_program:
        _simplify_labelled_steps(link)
        _rewrite_each(link, _in_code(link, _DYNAMIC_TLS), _simplify_tls)
    if link.cpu.without_target is not never:
        has_no_target = link.targets.names_where(is_zero)[link.references.target]
        _rewrite_each(
            link, _in_code(link, (Operand.SYMBOL, Operand.CALL), has_no_target), _do_without_target
        )
    # A script, or an option, may put any two sections far apart.
    is_scattered = link.plan.script.lays_out or link.plan.command.section_starts
    may_relax = link.plan.command.relax and not is_scattered
    if (may_relax or link.plan.command.no_interpreter) and link.cpu.bypass_got is not never:
        _bypass_got(link, _in_code(link, [Operand.GOT_SLOT]))


def _in_code(link: Link, operands: Collection[Operand], among: Flags | bool = True) -> Numbers:
    """Returns the references that have one of these operands and lie in an executable section."""
    chosen = (link.has_row(lambda row: row.operand in operands) & among).nonzero()[0]
    flags = link.plan.inputs.sections.flags[link.references.section[chosen]]
    in_code: Numbers = chosen[flags & SHF.EXECINSTR.value != 0]
    return in_code


def _rewrite_each(
    link: Link, chosen: Numbers, rewriter: Callable[[Link, Reference], Rewrite | None]
) -> None:
    rewrites = []
    for reference in map(link.reference, chosen.tolist()):
        rewrites.append(counted_from(reference.relocation.offset, rewriter(link, reference)))
    carry_out_rewrites(link, chosen, rewrites, np.arange(len(chosen)))


def _do_without_target(link: Link, reference: Reference) -> Rewrite | None:
    """Rewrites an instruction whose target is zero (rule resolution.weak-undefined-is-zero)."""
    return link.cpu.without_target(reference.section.data, reference.relocation)


def _bypass_got(link: Link, chosen: Numbers) -> None:
    """Rewrites each load from the GOT whose target needs no slot, if its instruction allows that.

    There can be very many, so each target and each form of instruction is examined only once."""
    if not len(chosen):
        return
    # Half the reach is left for the tables that are yet to be made.
    size = sum(s.size + s.align for s in link.sections if s.is_loaded)
    all_is_near = size < link.cpu.reach // 2
    targets = link.references.target[chosen].tolist()
    is_needless = {
        t: _needs_no_slot(link, link.targets[t], all_is_near) for t in dict.fromkeys(targets)
    }
    chosen = chosen[np.fromiter(map(is_needless.__getitem__, targets), bool)]
    if not len(chosen):
        return

    # A form is a relocation's type and addend, and the bytes of its section before the field.
    references = link.references.take(chosen)
    with link.anchors.contents(references.place) as (contents, offsets):
        opcodes = read_words(contents, offsets - WORD.size, WORD.size)
    lengths = np.minimum(references.offset, WORD.size)
    forms = link.rows.types[references.row], references.addend, opcodes, lengths
    examples, which = distinct(*forms)
    rewrites = []
    for type, addend, opcode, length in np.array(forms).T[examples].tolist():
        code = WORD.pack(opcode)[WORD.size - length :] + bytes(
            link.plan.arch.relocations[type].size
        )
        rewrite = link.cpu.bypass_got(code, Relocation(length, type, 0, addend))
        rewrites.append(counted_from(length, rewrite))
    carry_out_rewrites(link, chosen, rewrites, which)


def _needs_no_slot(link: Link, target: ResolvedSymbol, all_is_near: bool) -> bool:
    """A slot is needless if what it would hold is a known, short distance from the code."""
    if target.preemptible or target.definition.type == STT.GNU_IFUNC or link.is_dropped(target):
        return False
    place = link.address_of(target)
    return not place.is_absolute and _is_near(place, all_is_near)


def _is_near(place: Place, all_is_near: bool) -> bool:
    """Whether code is sure to reach the place, whatever the layout turns out to be."""
    if not isinstance(place.anchor, OutputSection):
        return all_is_near and place.offset == 0
    is_code = bool(place.anchor.flags & SHF.EXECINSTR)
    return (all_is_near or is_code) and 0 <= place.offset <= place.anchor.size


def _simplify_labelled_steps(link: Link) -> None:
    """Relaxes the later instructions of a TLS descriptor sequence on RISC-V.

    Only the first instruction's relocation names the variable. The others name a label on the
    first."""
    firsts = _in_code(link, [Operand.TLS_DESCRIPTOR])
    if not len(firsts):
        return
    variables = {
        (first.section, first.relocation.offset): first.target
        for first in map(link.reference, firsts.tolist())
    }

    def simplify(link: Link, step: Reference) -> Rewrite | None:
        label = step.target.definition
        variable = label.section and variables.get((label.section, label.value))
        return _simplify_tls(link, step._replace(target=variable)) if variable else None

    is_near = is_among(link.references.section, link.references.section[firsts])
    _rewrite_each(link, _in_code(link, [Operand.PAIRED], is_near), simplify)


def _simplify_tls(link: Link, reference: Reference) -> Rewrite | None:
    """Relaxes a dynamic TLS access in a program (rule relocation.tls).

    It becomes local exec if the program defines the variable, and otherwise initial exec."""
    section, relocation, target, _ = reference
    operand = link.plan.arch.relocations[relocation.type].operand
    is_imported = target.preemptible and operand is not Operand.TLS_MODULE_SLOTS
    rewriter = link.cpu.to_initial_exec if is_imported else link.cpu.to_local_exec
    rewrite = rewriter(section.data, relocation)
    if rewrite and rewrite.start + len(rewrite.code) > len(section.data):
        rewrite = None
    if rewrite is None and operand in _DESCRIPTORS:
        # The other half of the access is rewritten on its own, so this half cannot stay as it is.
        why = "is not on the instruction that the psABI prescribes"
        raise LinkFailed(link.refusal(reference, ErrorKind.BAD_INPUT, "relocation.tls", why))
    return rewrite
