"""What each use demands of the link, and the demands that no output can meet.

Code that was compiled for a fixed address, or for a variable of its own module, may meet a symbol
that moves or that lives in a library. A program can then copy the variable or fix the function's
address at a PLT entry, and the loader can patch a whole word. Anything else must be refused.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from linkmodel.arch.table import Arch, Base, BranchStub, Effect, Operand, RelocationType
from linkmodel.formats.elf.abi import EM, STT, STV
from linkmodel.link.columns import of_types
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.records import position
from linkmodel.link.resolve.uses import LARGE_ADDEND, Use, Uses, distinct_at
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol

_LOCAL_EXEC = (Operand.TP_OFFSET, Operand.TP_DISTANCE)


class RelocationScan:
    def __init__(self, plan: Plan, uses: Uses) -> None:
        self.plan, self.command = plan, plan.command
        self.copied: set[ResolvedSymbol] = set()
        self.canonical: set[ResolvedSymbol] = set()
        self.text_relocations = False
        self._counts_from_got = _counts_from_got(plan.arch)
        self._recent = {plan.arch.relocation_name(kind) for kind in plan.arch.recent_types}
        faulty = uses.where(lambda use: any(self._check(use)))
        self.errors = [error for use in faulty for error in self._check(use)]
        why = "does not name the high half of a distance"
        self.errors += [use.error(ErrorKind.BAD_INPUT, why) for use in _without_high_part(uses)]

    def _check(self, use: Use) -> Iterator[LinkError]:
        operand, definition = use.row.operand, use.target.definition
        if operand in (Operand.NONE, Operand.GOT, Operand.PAIRED):
            return
        if use.row.name in self._recent:
            yield use.permitted_error(ErrorKind.BAD_INPUT, "has a type that not every linker knows")
        if self._is_rare(use):
            yield use.permitted_error(ErrorKind.BAD_INPUT, "is a use that not every linker takes")
        has_type = definition.kind not in (Kind.UNDEFINED, Kind.LINKER)
        is_typed = has_type and operand is not Operand.SIZE
        if definition.section in self.plan.discarded:
            yield use.permitted_error(ErrorKind.DISCARDED, "is in a dropped COMDAT group")
        elif is_typed and operand.is_thread_local != definition.is_thread_local:
            yield use.permitted_error(ErrorKind.TLS_MISMATCH, "mixes thread-local with ordinary")
        elif operand in _LOCAL_EXEC:  # Only a program knows where its own TLS will be.
            if self.command.output is Output.SHARED or use.target.preemptible:
                may_be_patched = self._is_word(use) and _may_patch(self.plan, use)
                yield _needs_pic(use, certain=not may_be_patched)
                self.text_relocations |= self._is_word(use) and not use.is_writable
        elif operand in (Operand.SYMBOL, Operand.CALL) and use.target.is_constant:
            yield from self._check_constant(use)
        elif operand is Operand.SYMBOL:
            yield from self._check_address(use)
        elif self._needs_fixed_table(use) and self.command.is_position_independent:
            # Otherwise the instruction could be rewritten to do without the table.
            needs_slot = operand is Operand.GOT_SLOT and use.target.preemptible
            is_certain = needs_slot and not _may_patch(self.plan, use)
            error = _needs_pic(use, is_certain)
            yield error.violation() if self._lacks_base_register(use) and not is_certain else error
            self.text_relocations |= not use.is_writable

    def _needs_fixed_table(self, use: Use) -> bool:
        """The code has a slot's address built in, or counts on a PLT entry that has."""
        row, target = use.row, use.target
        if row.branch_stub is BranchStub.FIXED_PLT:
            return target.preemptible or target.definition.type == STT.GNU_IFUNC
        return row.operand in (Operand.GOT_SLOT, Operand.TP_OFFSET_SLOT) and row.is_absolute

    def _lacks_base_register(self, use: Use) -> bool:
        """The i386 psABI has that form of `name@GOT` only where nothing is position-independent.
        Under `-z notext` a linker may have the loader patch it all the same."""
        is_slot = self.plan.arch.machine == EM.I386 and use.row.operand is Operand.GOT_SLOT
        return is_slot and use.section.is_code and not self.command.text_relocations

    def _is_word(self, use: Use) -> bool:
        return self.plan.arch.holds_address(use.row)

    def _is_rare(self, use: Use) -> bool:
        """Compilers do not emit these, and GNU ld, gold and lld each refuse some of them."""
        row, target = use.row, use.target
        if row.operand in (Operand.TP_OFFSET, Operand.DTP_OFFSET):
            is_foreign = row.operand is Operand.DTP_OFFSET and target.definition.kind is Kind.SHARED
            return row.size > 4 or is_foreign
        if target.definition.anchor == "_GLOBAL_OFFSET_TABLE_" and not self._counts_from_got:
            return True
        is_slot_word = row.operand is Operand.GOT_SLOT and _fills_word(self.plan, use)
        if is_slot_word and (row.size == 4 or row.base is Base.GOT):
            return False  # All that a 32-bit CPU has, or the large code model's GOT load.
        if self.plan.arch.has_wide_registers and row.size == 8 and abs(use.addend) >= LARGE_ADDEND:
            return self.command.is_position_independent  # A dynamic addend has only 32 bits.
        is_short = row.immediate and row.width < 31 and row.branch_stub is not BranchStub.THUNK
        if target.definition.type == STT.GNU_IFUNC and target.definition.is_in_output:
            if row.immediate and row.operand in (Operand.SYMBOL, Operand.CALL):
                is_taken = row.operand is Operand.SYMBOL and self.command.is_position_independent
                return is_taken or bool(is_short and not row.is_part)
            if row.base is Base.GOT:
                return row.operand is not Operand.CALL  # The large code model calls so.
            return not (use.section.is_code or self._is_word(use))
        if row.operand is Operand.CALL and is_short:
            return target.preemptible
        if row.base is Base.GOT and row.operand is Operand.SYMBOL:
            return target.preemptible
        if row.effect is not Effect.SET:
            return target.preemptible
        is_absolute = target.definition.kind is Kind.ABSOLUTE
        return row.operand is Operand.SIZE or (row.base is Base.GOT and is_absolute)

    def _check_constant(self, use: Use) -> Iterator[LinkError]:
        """An absolute symbol, or a weak one that is zero: it stays put while its module moves."""
        if self._is_word(use) and not use.is_writable and self._may_be_left_open(use.target):
            yield _needs_pic(use, certain=False)
        if not self.command.is_position_independent or self._is_word(use):
            return
        if use.row.is_page_offset:  # The instruction that gives the page is judged.
            return
        if use.row.base is not Base.ZERO and use.target.definition.kind is Kind.ABSOLUTE:
            why = "is a distance to a fixed address, which changes at load time"
            could_mend = use.row.operand is Operand.CALL or _could_be_rewritten(self.plan, use)
            yield use.error(ErrorKind.NEEDS_PIC, why, not could_mend, "relocation.absolute-stays")
        elif use.row.operand is Operand.SYMBOL or use.row.branch_stub is BranchStub.FIXED_PLT:
            yield _needs_pic(use, certain=False)

    def _may_be_left_open(self, target: ResolvedSymbol) -> bool:
        """resolution.weak-left-to-loader, which would then have to patch the site."""
        is_open = target.definition.kind is Kind.UNDEFINED and target.visibility == STV.DEFAULT
        return is_open and self.command.is_position_independent

    def _check_address(self, use: Use) -> Iterator[LinkError]:
        target, definition, is_word = use.target, use.target.definition, self._is_word(use)
        is_fixed = not use.row.is_absolute or not self.command.is_position_independent
        is_protected = definition.visibility == STV.PROTECTED
        if is_word and use.is_writable:
            return
        if is_fixed and not target.preemptible:
            # GNU ld fears a program's second address. Others export `_end` and its like.
            may_be_replaced = is_protected or definition.kind is Kind.LINKER
            if may_be_replaced and self.command.output is Output.SHARED:
                yield _needs_pic(use, certain=False)
        elif is_fixed and self.command.is_program and definition.kind is Kind.SHARED:
            yield from self._adopt(use)
        elif is_word and definition.kind is Kind.ABSOLUTE:  # A linker may as well bind it.
            yield from (_needs_pic(use, certain=False) for _ in self._patch_text(use))
        elif is_word:
            yield from self._patch_text(use)
            if is_protected:
                yield _needs_pic(use, certain=False)
        elif use.row.is_page_offset and target.preemptible and not _is_function(definition):
            # No dynamic relocation fills such a field. GNU ld binds the name here, silently.
            yield _needs_pic(use, certain=False).violation()
        else:
            yield _needs_pic(use, certain=not _has_a_way_out(self.plan, use))

    def _patch_text(self, use: Use) -> Iterator[LinkError]:
        """relocation.text, relocation.text-is-marked"""
        self.text_relocations = True
        asked = self.command.text_relocations
        if not (self.plan.dialect("text-relocations") == "accepted" if asked is None else asked):
            rule = "relocation.text" if asked is None else "relocation.text-is-marked"
            why = "would have the loader patch a read-only section; recompile with -fPIC"
            yield use.error(ErrorKind.NEEDS_PIC, why, rule=rule)

    def _adopt(self, use: Use) -> Iterator[LinkError]:
        """relocation.copy, relocation.one-address: a program places a library's symbol itself."""
        definition = use.target.definition
        is_function = _is_function(definition)
        (self.canonical if is_function else self.copied).add(use.target)
        if definition.visibility == STV.PROTECTED:
            loader_could_patch = use.is_writable or _could_be_patched(self.plan, use)
            why = "would give a protected symbol a second address"
            yield use.error(ErrorKind.PROTECTED, why, certain=not loader_could_patch)
            return
        is_variable = definition.type == STT.OBJECT and definition.size
        can_be_copied = self.command.copy_relocations and is_variable
        is_usual = not self.command.is_position_independent or (
            self.plan.arch.copies_in_pie and not is_function
        )
        if not (is_function or self.command.copy_relocations or _could_be_patched(self.plan, use)):
            # The library may be loaded anywhere, and the field cannot hold every address.
            yield _needs_pic(use, certain=False).violation()
        elif use.is_writable or not is_usual or not (is_function or can_be_copied):
            yield _needs_pic(use, certain=False)


@cache
def _counts_from_got(arch: Arch) -> bool:
    return any(row.base in (Base.GOT, Base.GOT_PAGE) for row in arch.relocations.values())


def _without_high_part(uses: Uses) -> Iterator[Use]:
    """The symbol of a low half must be at the site of a high half."""
    paired = uses.where(lambda use: use.row.operand is Operand.PAIRED)
    if not paired.kinds:
        return
    plan, low = uses.plan, paired.sites
    sites, targets = plan.inputs.sites, plan.target_columns
    is_high = of_types(plan.arch, _is_high_part, sites.type) != 0
    is_high &= (plan.is_live & plan.inputs.is_loaded)[sites.section]
    high = position(sites.section[is_high], sites.offset[is_high])
    named = position(targets.section[sites.symbol[low]], targets.value[sites.symbol[low]])
    yield from distinct_at(plan, low[~np.isin(named, high)])


def _is_high_part(row: RelocationType) -> bool:
    return row.is_high_part and row.base is Base.PLACE


def _is_function(definition: Definition) -> bool:
    return definition.type in (STT.FUNC, STT.GNU_IFUNC)


def _fills_word(plan: Plan, use: Use) -> bool:
    return use.row.size == plan.arch.word_size and not use.row.immediate


def _may_patch(plan: Plan, use: Use) -> bool:
    """`-z text` keeps the loader out of read-only sections."""
    return use.is_writable or plan.command.text_relocations is not False


def _could_be_patched(plan: Plan, use: Use) -> bool:
    return _fills_word(plan, use) and _may_patch(plan, use)


def _could_be_rewritten(plan: Plan, use: Use) -> bool:
    """The loader could patch it, or a pair of instructions could build the constant instead."""
    return use.row.is_part or (use.section.is_code and _fills_word(plan, use))


def _has_a_way_out(plan: Plan, use: Use) -> bool:
    """A distance can be left to the loader, or go to a PLT entry if it is that of a call."""
    definition = use.target.definition
    if use.row.is_absolute:
        return definition.kind is Kind.ABSOLUTE
    is_function = _is_function(definition)
    is_data = not use.section.is_code
    return is_function or is_data or use.row.is_page_offset or _could_be_patched(plan, use)


def _needs_pic(use: Use, certain: bool) -> LinkError:
    why = "cannot be made right at load time; recompile with -fPIC"
    return use.error(ErrorKind.NEEDS_PIC, why, certain)
