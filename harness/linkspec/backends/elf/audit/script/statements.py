"""The checks of a script that apply to every kind of output, including that of `-r`."""

from linkmodel.formats.elf.abi import SHF, STB
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import Insertion, OutputRule
from linkmodel.link.errors import PermittedError, Unsupported
from linkmodel.link.plan import Plan
from linkmodel.link.script.choices import describe_choice
from linkmodel.link.script.layout_provider import Outcome
from linkmodel.link.script.matching import name_of
from linkmodel.link.script.walk import walk
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.ownership import checked
from linkspec.backends.elf.audit.script.comparison import Comparison
from linkspec.backends.elf.audit.script.observed import Observed
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_MOST_NAMED = 8


class ScriptWalk:
    """One evaluation of the script, compared with an output."""

    def __init__(self, observed: Observed) -> None:
        self.observed, self.comparison = observed, Comparison(observed)
        self.outcome, self._obstacle = Outcome(), ""
        plan = observed.plan
        try:
            if plan.script.lays_out:
                self.outcome = walk(plan, plan.script.source.statements, self.comparison)
        except Unsupported as what:
            self._obstacle = str(what)

    def check(self) -> Faults:
        observed, comparison, outcome = self.observed, self.comparison, self.outcome
        yield from _note_dialect_choices(observed.plan, outcome)
        if self._obstacle:
            message = f"the rest of the script is unchecked: {self._obstacle}"
            yield Reason(Code.UNCHECKED_SCRIPT, message)
        if not observed.plan.script.lays_out:
            return
        yield from comparison.faults
        yield from (checked(offset, size, in_file=True) for offset, size in comparison.compared)
        for error in (error for error in outcome.errors if not isinstance(error, PermittedError)):
            if observed.plan.command.ignores_errors:
                yield Reason(Code.NOTE, f"--noinhibit-exec lets this pass: {error.message}")
            else:
                message = f"the link should have been refused: {error.message}"
                yield Fault(error.rule, "refuse", message)
        for output in outcome.sections:
            if header := observed.header(output):
                yield from _check_header(observed, output, header)
        yield from _check_insertions(observed)
        yield from _check_defined(observed)
        yield from listed(Code.NOTE, "the linker's choice within bounds", comparison.inexact)
        yield from listed(Code.UNCHECKED_SCRIPT, "data at no known address", comparison.unseen)
        yield from listed(Code.UNCHECKED_SCRIPT, "assertions that are unchecked", outcome.undecided)


def listed(code: Code, why: str, things: list[str]) -> Faults:
    """Yield one reason that names the first few of these things, if there are any."""
    if things:
        rest = f" and {len(things) - _MOST_NAMED} more" if len(things) > _MOST_NAMED else ""
        yield Reason(code, f"script: {why}: {', '.join(things[:_MOST_NAMED])}{rest}", things[0])


def _note_dialect_choices(plan: Plan, outcome: Outcome) -> Faults:
    """Note where the script depends on a dialect choice. It may break there with another linker."""
    for choice, where in {**outcome.choices, **plan.script.choices}.items():
        yield Reason(Code.NOTE, describe_choice(choice, where, plan.dialect), choice)


def _check_header(observed: Observed, output: OutputRule, header: Section) -> Faults:
    """Check that an output section holds its inputs, and has the type that the script gives."""
    plan, where = observed.plan, output.where
    members = [member for member in plan.script.members(output) if member.size]
    if len(observed.named[output.name]) == 1 and plan.command.icf == "none":
        for member in members:
            homes = filter(None, map(observed.header, plan.script.spills.get(member, [output])))
            if all(observed.holds(each, member) is False for each in homes):
                message = f"{where}: {member.file}:{name_of(member)} is outside {output.name}"
                yield Fault("script.placement", "script", message)
    if output.type not in (None, header.type) and not members:  # GNU ld lets the inputs decide.
        message = f"{where}: {output.name} has the type {header.type}, not {output.type}"
        yield Fault("script.section-type", "type", message)
    flag = {"unallocated": SHF.ALLOC, "readonly": SHF.WRITE}.get(output.kind)
    if members and flag and header.flags & flag:
        yield Fault("script.section-type", "flags", f"{where}: {output.name} has SHF_{flag.name}")


def _check_insertions(observed: Observed) -> Faults:
    """Check `INSERT` by the order of the section headers, which does not depend on addresses."""
    for each in (s for s in observed.plan.script.source.statements if isinstance(s, Insertion)):
        anchors = observed.named[each.anchor or "/"]
        if len(anchors) != 1 or not anchors[0].is_loaded:
            continue
        outputs = (statement for statement in each.statements if isinstance(statement, OutputRule))
        for output in outputs:
            header = observed.header(output)
            is_placed = header and header.is_loaded and output.address is None and not output.region
            if header and is_placed and (header.number > anchors[0].number) != each.is_after:
                side = "after" if each.is_after else "before"
                message = f"{output.where}: {output.name} is not {side} {each.anchor}"
                yield Fault("script.insert", "script", message)


def _check_defined(observed: Observed) -> Faults:
    """Check that `.symtab` has the global symbols whose values come from the script's layout.

    The script's other symbols are checked together with those of the objects."""
    plan, file = observed.plan, observed.file
    if not (file and any(symbol.bind != STB.LOCAL for symbol in file.symbols)):
        return
    for name, assignment in plan.script.symbols.final.items():
        target = plan.symbols[name]
        is_wanted = target.definition.kind is Kind.LINKER and not target.is_local
        if is_wanted and not assignment.is_provided and name not in observed.symbols:
            yield Fault("script.assignment", "missing", f"{assignment.where}: .symtab lacks {name}")
