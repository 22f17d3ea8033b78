"""Whether the stack is executable (rules structure.stack and structure.stack-from-objects).

The flags of an empty section, `.note.GNU-stack`, say whether an object needs an executable stack.
An object without that section is older than the convention, and might need one.
"""

from collections.abc import Iterator

from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan

NOTE = ".note.GNU-stack"


def asks(file: ElfFile) -> bool:
    return any(section.name == NOTE and section.is_code for section in file.sections)


def is_marked(file: ElfFile) -> bool:
    return any(section.name == NOTE for section in file.sections)


def wants_executable_stack(plan: Plan) -> bool:
    if plan.command.executable_stack is not None:
        return plan.command.executable_stack
    is_asked = any(map(asks, plan.objects))
    if plan.command.output is Output.RELOCATABLE:
        return is_asked  # The final link decides.
    if plan.command.requested("z:execstack-if-needed"):
        return is_asked
    if is_asked and plan.dialect("stack-request") == "granted":
        return True
    return not all(map(is_marked, plan.objects)) and plan.dialect("stack-unmarked") == "executable"


def check_stack_requests(plan: Plan) -> Iterator[LinkError]:
    command = plan.command
    if command.executable_stack or command.requested("z:execstack-if-needed"):
        return
    for file in filter(asks, plan.objects):
        if plan.dialect("stack-request") == "refused":
            # Such a linker may refuse under -z noexecstack too, as the object would then crash.
            is_final = command.output is not Output.RELOCATABLE
            is_certain = is_final and command.executable_stack is None
            certainty = LinkError if is_certain else PermittedError
            message = f"{file.name} asks for an executable stack; give -z execstack to allow it"
            yield certainty(ErrorKind.BAD_INPUT, "structure.stack-from-objects", message)
