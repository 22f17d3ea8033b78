"""What each relocation demands of the link, and the demands that no layout can meet.

Code that was compiled for a fixed address, or for a variable of its own module, may meet a symbol
that moves or that lives in a library. A program can then copy the variable or fix the function's
address at a PLT entry, and the loader can patch a whole word. Anything else must be refused.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from linkmodel.arch.table import Base, Operand, RelocationType
from linkmodel.formats.abi import SHF, STT, STV
from linkmodel.formats.eh_frame import is_eh_frame
from linkmodel.formats.elf import Section
from linkmodel.link.command import Output
from linkmodel.link.errors import Doubt, ErrorKind, LinkError
from linkmodel.link.made_symbols import NOT_EVERYWHERE
from linkmodel.link.plan import Plan
from linkmodel.link.references import references
from linkmodel.link.symbols import Kind, Target

_REACH = 2**31
_RULES = {
    ErrorKind.NEEDS_PIC: "relocation.needs-pic",
    ErrorKind.OVERFLOW: "relocation.overflow",
    ErrorKind.PROTECTED: "visibility.protected",
    ErrorKind.TLS_MISMATCH: "resolution.tls-matches",
    ErrorKind.DISCARDED: "comdat.no-reference-to-dropped",
}


@dataclass
class Demands:
    copied: set[Target] = field(default_factory=set)
    canonical: set[Target] = field(default_factory=set)
    text_relocations: bool = False
    errors: list[LinkError] = field(default_factory=list)


@dataclass(frozen=True)
class _Use:
    section: Section
    row: RelocationType
    target: Target
    addend: int

    def refusal(self, kind: ErrorKind, why: str, certain: bool = True, rule: str = "") -> LinkError:
        definition = self.target.definition
        where = f" in {definition.file}" if definition.file not in ("", self.section.file) else ""
        message = f"{self.section}: {self.row.name} against {self.target.name}{where} {why}"
        symbol = None if definition.type == STT.SECTION else self.target.name or None
        return (LinkError if certain else Doubt)(kind, rule or _RULES[kind], message, symbol)

    def needs_pic(self, certain: bool = True) -> LinkError:
        why = "cannot be made right at load time; recompile with -fPIC"
        return self.refusal(ErrorKind.NEEDS_PIC, why, certain)


def gather_demands(plan: Plan) -> Demands:
    demands = Demands()
    undefined: dict[Target, list[Section]] = {}
    loaded_size = sum(section.size + section.align for section in plan.live if section.is_loaded)
    loaded_size += sum(
        t.definition.size for t in plan.symbols.values() if t.definition.kind is Kind.COMMON
    )
    is_spread = loaded_size + (plan.command.image_base or 0) >= _REACH - 2**24 or any(
        option.lstrip("-").startswith(("T", "section-start"))
        for option in plan.command.layout_options
    )
    for use in _uses(plan):
        target = use.target
        if target.definition.kind is Kind.UNDEFINED and _must_be_defined(plan, target):
            undefined.setdefault(target, []).append(use.section)
        elif use.section.is_loaded and not is_eh_frame(use.section):
            demands.errors += _check(plan, use, demands)
            is_far = (
                is_spread
                or abs(target.definition.value + use.addend) >= _REACH - 2**24 - loaded_size
            )
            if 0 < use.row.size < 4 or (use.row.size == 4 and is_far):
                if target.definition.kind is not Kind.ABSOLUTE or use.row.base is not Base.ZERO:
                    why = "may not fit, depending on the layout"
                    demands.errors.append(use.refusal(ErrorKind.OVERFLOW, why, certain=False))
    demands.errors[:0] = [_undefined(target, users) for target, users in undefined.items()]
    return demands


def _uses(plan: Plan) -> Iterator[_Use]:
    """Each different use in a section once: large sections repeat theirs thousands of times."""
    for section, file in plan.live.items():
        table = plan.targets[file]
        seen = set()
        for _, kind, index, addend in references(plan.arch, file, section):
            target = table[index]
            if not section.is_loaded and target.definition.kind is not Kind.UNDEFINED:
                continue
            addend_matters = target.definition.kind is Kind.ABSOLUTE or abs(addend) >= 2**24
            key = kind, index, addend_matters and addend
            if key not in seen:
                seen.add(key)
                yield _Use(section, plan.arch.relocations[kind], target, addend)


def _must_be_defined(plan: Plan, target: Target) -> bool:
    if target.weak_reference:
        return False
    allowed = plan.command.allow_undefined
    is_allowed = plan.command.output is Output.SHARED if allowed is None else allowed
    return target.visibility != STV.DEFAULT or not is_allowed


def _undefined(target: Target, users: list[Section]) -> LinkError:
    files = ", ".join(dict.fromkeys(section.file for section in users))
    is_hidden = target.visibility != STV.DEFAULT
    message = f"undefined {'hidden ' * is_hidden}symbol {target.name}, used by {files}"
    rule = "visibility.hidden-is-defined-here" if is_hidden else "resolution.no-undefined"
    is_certain = any(section.is_loaded and not is_eh_frame(section) for section in users)
    is_certain &= target.name not in (
        "__dso_handle",
        "__GNU_EH_FRAME_HDR",
    )  # Some linkers make these.
    return (LinkError if is_certain else Doubt)(ErrorKind.UNDEFINED, rule, message, target.name)


def _check(plan: Plan, use: _Use, demands: Demands) -> Iterator[LinkError]:
    operand, definition = use.row.operand, use.target.definition
    if operand in (Operand.NONE, Operand.SIZE, Operand.GOT):
        return
    if definition.anchor in NOT_EVERYWHERE and not use.target.weak_reference:
        if definition.anchor == "__etext" or plan.command.output is Output.SHARED:
            why = "needs a symbol that not every linker makes"
            yield use.refusal(ErrorKind.UNDEFINED, why, False, "resolution.linker-made")
    if definition.section in plan.discarded:
        yield use.refusal(ErrorKind.DISCARDED, "is in a dropped COMDAT group", certain=False)
    elif definition.kind not in (Kind.UNDEFINED, Kind.LINKER) and (
        operand.is_thread_local != definition.is_thread_local
    ):
        why = "mixes thread-local with ordinary"
        yield use.refusal(ErrorKind.TLS_MISMATCH, why, certain=False)
    elif operand is Operand.TP_OFFSET:
        if plan.command.output is Output.SHARED or use.target.preemptible:
            yield use.needs_pic(certain=use.row.size < plan.arch.word_size)
    elif operand in (Operand.SYMBOL, Operand.CALL) and use.target.is_constant:
        yield from _check_constant(plan, use)
    elif operand is Operand.SYMBOL:
        yield from _check_address(plan, use, demands)


def _check_constant(plan: Plan, use: _Use) -> Iterator[LinkError]:
    """An absolute symbol, or a weak one that is zero: it stays put while its module moves."""
    row, is_absolute = use.row, use.target.definition.kind is Kind.ABSOLUTE
    value = use.target.definition.value + use.addend
    if row.base is Base.ZERO:
        if not row.fits(value):
            yield use.refusal(ErrorKind.OVERFLOW, f"overflows: {value:#x} does not fit")
        elif plan.command.is_position_independent and row.size < plan.arch.word_size:
            yield use.needs_pic(certain=False)
    elif plan.command.is_position_independent:
        if is_absolute:
            why = "is a distance to a fixed address, which changes at load time"
            yield use.refusal(ErrorKind.NEEDS_PIC, why, rule="relocation.absolute-stays")
        elif row.operand is Operand.SYMBOL:
            yield use.needs_pic(certain=False)
    elif not (row.fits(value) or row.fits(value - _REACH)) and row.size == 4:
        is_placed = plan.command.image_base is not None or bool(plan.command.layout_options)
        why = f"overflows: {value:#x} is out of reach"
        yield use.refusal(ErrorKind.OVERFLOW, why, certain=not is_placed)


def _check_address(plan: Plan, use: _Use, demands: Demands) -> Iterator[LinkError]:
    row, target, command = use.row, use.target, plan.command
    is_word = row.base is Base.ZERO and row.size == plan.arch.word_size
    is_writable = bool(use.section.flags & SHF.WRITE)
    is_fixed = row.base is not Base.ZERO or not command.is_position_independent
    can_adopt = command.is_program and target.definition.kind is Kind.SHARED
    if (is_word and is_writable) or (is_fixed and not target.preemptible):
        is_protected = target.visibility == STV.PROTECTED and command.output is Output.SHARED
        if is_protected and not is_word:  # GNU ld fears a program's copy or canonical entry.
            yield use.needs_pic(certain=False)
    elif is_fixed and can_adopt:
        yield from _adopt(plan, use, demands)
    elif is_word:
        demands.text_relocations = True
        allowed = command.text_relocations
        if not (plan.dialect("text-relocations") == "accepted" if allowed is None else allowed):
            rule = "relocation.text" if allowed is None else "relocation.text-is-marked"
            why = "would have the loader patch a read-only section; recompile with -fPIC"
            yield use.refusal(ErrorKind.NEEDS_PIC, why, rule=rule)
    else:
        # The loader can patch a distance, so some linkers leave one to it.
        is_code = bool(use.section.flags & SHF.EXECINSTR)
        yield use.needs_pic(certain=row.base is Base.ZERO or is_code)


def _adopt(plan: Plan, use: _Use, demands: Demands) -> Iterator[LinkError]:
    """relocation.copy, relocation.one-address: the program gives a library's symbol an address."""
    definition = use.target.definition
    is_function = definition.type in (STT.FUNC, STT.GNU_IFUNC)
    (demands.canonical if is_function else demands.copied).add(use.target)
    if definition.visibility == STV.PROTECTED:
        yield use.refusal(ErrorKind.PROTECTED, "would give a protected symbol a second address")
    elif (not is_function and not plan.command.copy_relocations) or (
        (is_function and plan.command.is_position_independent)
        or (not is_function and (definition.type != STT.OBJECT or not definition.size))
        or use.section.flags & SHF.WRITE
    ):
        yield use.needs_pic(certain=False)
