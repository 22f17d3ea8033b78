"""Refusals that come from what the options ask for, or fail to say, and not from a relocation."""

from collections.abc import Iterator

from linkmodel.link.errors import Doubt, ErrorKind, LinkError
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind


def check_options(plan: Plan) -> Iterator[LinkError]:
    command = plan.command
    for name in command.require_defined:
        if name not in plan.symbols or plan.symbols[name].definition.kind is Kind.UNDEFINED:
            message = f"undefined symbol {name}, which --require-defined names"
            yield LinkError(ErrorKind.UNDEFINED, "resolution.no-undefined", message, name)
    if plan.entry is None and command.is_program and not (command.entry or "_")[0].isdigit():
        name = command.entry or "_start"
        yield Doubt(ErrorKind.UNDEFINED, "structure.entry", f"no entry symbol {name}", name)
    notes = (s for file in plan.objects for s in file.sections if s.name == ".note.GNU-stack")
    for note in notes if command.executable_stack is None else ():
        if note.is_code:
            message = f"{note.file} asks for an executable stack"
            yield Doubt(ErrorKind.BAD_INPUT, "structure.stack", message)
