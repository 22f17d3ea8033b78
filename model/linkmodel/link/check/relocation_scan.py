"""The relocation scan: what each relocation needs from the linker, and which needs cannot be met.

Code that was compiled for a fixed address, or for a variable of its own module, may refer to a
symbol that moves at load time or that a library defines. A program can then copy the variable, or
give the function a canonical PLT entry, and the loader can patch a whole word. Anything else must
be refused.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from linkmodel.arch.table import Arch, Base, BranchStub, Effect, Operand, RelocationType
from linkmodel.formats.elf.abi import STT, STV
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
            yield use.permitted_error(
                ErrorKind.BAD_INPUT, "is a combination that not every linker supports"
            )
        has_type = definition.kind not in (Kind.UNDEFINED, Kind.LINKER)
        is_typed = has_type and operand is not Operand.SIZE
        if definition.section in self.plan.discarded:
            yield use.permitted_error(ErrorKind.DISCARDED, "is in a dropped COMDAT group")
        elif is_typed and operand.is_thread_local != definition.is_thread_local:
            yield use.permitted_error(ErrorKind.TLS_MISMATCH, "mixes thread-local with ordinary")
        elif operand in _LOCAL_EXEC:  # Only a program's TLS offsets are known at link time.
            if self.command.output is Output.SHARED or use.target.preemptible:
                may_be_patched = self._is_word(use) and _may_patch(self.plan, use)
                yield _needs_pic(use, certain=not may_be_patched)
                self.text_relocations |= self._is_word(use) and not use.is_writable
        elif operand in (Operand.SYMBOL, Operand.CALL) and use.target.is_constant:
            yield from self._check_constant(use)
        elif operand is Operand.SYMBOL:
            yield from self._check_address(use)
        elif self._needs_fixed_table(use) and self.command.is_position_independent:
            # For any other symbol, the instruction could be relaxed so that it needs no GOT entry.
            needs_slot = operand is Operand.GOT_SLOT and use.target.preemptible
            yield _needs_pic(use, certain=needs_slot and not _may_patch(self.plan, use))
            self.text_relocations |= not use.is_writable

    def _needs_fixed_table(self, use: Use) -> bool:
        """Whether the code holds a GOT entry's absolute address, or needs a PLT entry that holds
        one."""
        row, target = use.row, use.target
        if row.branch_stub is BranchStub.FIXED_PLT:
            return target.preemptible or target.definition.type == STT.GNU_IFUNC
        return row.operand in (Operand.GOT_SLOT, Operand.TP_OFFSET_SLOT) and row.is_absolute

    def _is_word(self, use: Use) -> bool:
        return self.plan.arch.holds_address(use.row)

    def _is_rare(self, use: Use) -> bool:
        """Whether it is a use that no compiler emits, and that GNU ld, gold or lld may refuse."""
        row, target = use.row, use.target
        if row.operand in (Operand.TP_OFFSET, Operand.DTP_OFFSET):
            is_foreign = row.operand is Operand.DTP_OFFSET and target.definition.kind is Kind.SHARED
            return row.size > 4 or is_foreign
        if target.definition.anchor == "_GLOBAL_OFFSET_TABLE_" and not self._counts_from_got:
            return True
        is_slot_word = row.operand is Operand.GOT_SLOT and _fills_word(self.plan, use)
        if is_slot_word and (row.size == 4 or row.base is Base.GOT):
            return False  # This is an ordinary GOT load on a 32-bit CPU, or in the large model.
        if self.plan.arch.has_wide_registers and row.size == 8 and abs(use.addend) >= LARGE_ADDEND:
            return self.command.is_position_independent  # A dynamic addend has only 32 bits.
        is_short = row.immediate and row.width < 31 and row.branch_stub is not BranchStub.THUNK
        if target.definition.type == STT.GNU_IFUNC and target.definition.is_in_output:
            if row.immediate and row.operand in (Operand.SYMBOL, Operand.CALL):
                is_taken = row.operand is Operand.SYMBOL and self.command.is_position_independent
                return is_taken or bool(is_short and not row.is_part)
            if row.base is Base.GOT:
                return row.operand is not Operand.CALL  # The large code model makes such calls.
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
        """An absolute symbol, or an undefined weak one, keeps its value when the module moves."""
        if self._is_word(use) and not use.is_writable and self._may_be_left_open(use.target):
            yield _needs_pic(use, certain=False)
        if not self.command.is_position_independent or self._is_word(use):
            return
        if use.row.is_page_offset:  # Only the instruction with the page's address is judged.
            return
        if use.row.base is not Base.ZERO and use.target.definition.kind is Kind.ABSOLUTE:
            why = "is a distance to a fixed address, which changes at load time"
            could_be_fixed = use.row.operand is Operand.CALL or _could_be_rewritten(self.plan, use)
            yield use.error(
                ErrorKind.NEEDS_PIC, why, not could_be_fixed, "relocation.absolute-stays"
            )
        elif use.row.operand is Operand.SYMBOL or use.row.branch_stub is BranchStub.FIXED_PLT:
            yield _needs_pic(use, certain=False)

    def _may_be_left_open(self, target: ResolvedSymbol) -> bool:
        """Whether a linker may leave this weak symbol to the loader
        (resolution.weak-left-to-loader)."""
        is_open = target.definition.kind is Kind.UNDEFINED and target.visibility == STV.DEFAULT
        return is_open and self.command.is_position_independent

    def _check_address(self, use: Use) -> Iterator[LinkError]:
        target, definition, is_word = use.target, use.target.definition, self._is_word(use)
        is_fixed = not use.row.is_absolute or not self.command.is_position_independent
        is_protected = definition.visibility == STV.PROTECTED
        if is_word and use.is_writable:
            return
        if is_fixed and not target.preemptible:
            # GNU ld refuses a direct reference to a protected symbol, since a program may give that
            # a second address. Other linkers export `_end` and its like, which makes them
            # preemptible.
            may_be_replaced = is_protected or definition.kind is Kind.LINKER
            if may_be_replaced and self.command.output is Output.SHARED:
                yield _needs_pic(use, certain=False)
        elif is_fixed and self.command.is_program and definition.kind is Kind.SHARED:
            yield from self._place_in_program(use)
        elif is_word and definition.kind is Kind.ABSOLUTE:  # A linker may also bind it locally.
            yield from (_needs_pic(use, certain=False) for _ in self._patch_text(use))
        elif is_word:
            yield from self._patch_text(use)
            if is_protected:
                yield _needs_pic(use, certain=False)
        else:
            yield _needs_pic(use, certain=not _has_alternative(self.plan, use))

    def _patch_text(self, use: Use) -> Iterator[LinkError]:
        """The loader must patch a read-only section (relocation.text,
        relocation.text-is-marked)."""
        self.text_relocations = True
        asked = self.command.text_relocations
        if not (self.plan.dialect("text-relocations") == "accepted" if asked is None else asked):
            rule = "relocation.text" if asked is None else "relocation.text-is-marked"
            why = "would have the loader patch a read-only section; recompile with -fPIC"
            yield use.error(ErrorKind.NEEDS_PIC, why, rule=rule)

    def _place_in_program(self, use: Use) -> Iterator[LinkError]:
        """The program gives a library's symbol an address: a copy of a variable (relocation.copy),
        or a canonical PLT entry for a function (relocation.one-address)."""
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
        if is_variable and not can_be_copied and _is_beyond_loader(self.plan, use):
            yield _needs_pic(use, certain=True)
        elif use.is_writable or not is_usual or not (is_function or can_be_copied):
            yield _needs_pic(use, certain=False)


@cache
def _counts_from_got(arch: Arch) -> bool:
    return any(row.base in (Base.GOT, Base.GOT_PAGE) for row in arch.relocations.values())


def _without_high_part(uses: Uses) -> Iterator[Use]:
    """RISC-V's PC-relative low parts whose symbol is not at the site of a high part."""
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
    """Whether the loader may write to the site. `-z text` forbids that in read-only sections."""
    return use.is_writable or plan.command.text_relocations is not False


def _could_be_patched(plan: Plan, use: Use) -> bool:
    return _fills_word(plan, use) and _may_patch(plan, use)


def _is_beyond_loader(plan: Plan, use: Use) -> bool:
    """Whether it is an instruction's field that cannot hold every address of a library.

    The low bits of an address fit in any case, so the instruction with the high bits is judged."""
    is_operand = use.section.is_code and not use.is_writable and not use.row.is_page_offset
    return is_operand and not _could_be_patched(plan, use)


def _could_be_rewritten(plan: Plan, use: Use) -> bool:
    """Whether the loader could patch it, or two instructions could build the constant instead."""
    return use.row.is_part or (use.section.is_code and _fills_word(plan, use))


def _has_alternative(plan: Plan, use: Use) -> bool:
    """Whether some linker could still make it right. A PC-relative field can be left to the loader,
    and a reference to a function can go to its PLT entry."""
    definition = use.target.definition
    if use.row.is_absolute:
        return definition.kind is Kind.ABSOLUTE
    is_function = _is_function(definition)
    is_data = not use.section.is_code
    return is_function or is_data or use.row.is_page_offset or _could_be_patched(plan, use)


def _needs_pic(use: Use, certain: bool) -> LinkError:
    why = "cannot be made right at load time; recompile with -fPIC"
    return use.error(ErrorKind.NEEDS_PIC, why, certain)
