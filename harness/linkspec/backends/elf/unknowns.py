"""What can be judged of a link that the model does not wholly understand."""

from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import PF, PT
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.parse import parse_command
from linkmodel.link.plan import Plan
from linkspec.backends.auditor import NO_OUTPUT, Request
from linkspec.results import Code, Finding, Observations, Reason


def unknowns(plan: Plan) -> list[Reason]:
    return [
        Reason(Code.UNCHECKED_OPTION, f"beyond the model: {each.message}", each.subject)
        for each in plan.unknowns
    ]


def could_explain(plan: Plan, finding: Finding) -> bool:
    return bool(plan.unknowns)


def audit_without_plan(request: Request, output: bytes | None) -> Observations:
    try:
        command = parse_command(*request)
    except (LinkFailed, Unsupported) as stop:
        return Observations().note(Code.NOT_JUDGED, f"beyond the model: {stop}")
    asked = [typed for typed in command.unknown if "oformat" in typed]
    if command.emulation and not any(word in command.emulation for word in ("elf", "linux")):
        asked.append(f"-m {command.emulation}")
    if asked:
        return Observations().note(Code.NOT_JUDGED, f"{asked[0]} may ask for another format")
    if output is None:
        return Observations([NO_OUTPUT])
    try:
        stack = read_image("the output", output).segment(PT.GNU_STACK)
    except UnsupportedFormat as error:
        return Observations().note(Code.NOT_JUDGED, f"beyond the model: {error}")
    except FormatError as error:
        return Observations([Finding("structure.header", str(error))])
    if command.executable_stack is False and stack and stack.flags & PF.X:
        message = "the stack is executable, though -z noexecstack was given"
        return Observations([Finding("structure.stack", message)])
    return Observations()
