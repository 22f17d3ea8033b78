"""Plans a link, and turns to the LTO planner only if the link proves to use LTO."""

from contextlib import suppress

from linkmodel.link.errors import Unsupported
from linkmodel.link.inputs.objects import has_ir, is_bitcode
from linkmodel.link.options.parse import parse_command
from linkmodel.link.plan import Plan
from linkmodel.link.planner import make_plan
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.auditor import Request
from linkspec.backends.elf.lto.capture import LtoCapture


def plan_link(request: Request, dialect: Dialect, capture: LtoCapture) -> Plan:
    """Raises `Decided`, or whatever `make_plan` raises."""
    if not capture.gcc_has_run:
        with suppress(Unsupported):  # If LTO is not the cause, it is raised again.
            plan = make_plan(parse_command(*request), dialect)
            if not _may_overlook_ir(plan, capture):
                return plan
    from linkspec.backends.elf.lto.predict import plan_with_lto

    return plan_with_lto(request, dialect, capture)


def _may_overlook_ir(plan: Plan, capture: LtoCapture) -> bool:
    """Whether an ordinary plan may have missed IR that the linker would compile.

    Such a plan uses the machine code of a fat object, and trusts the index of an archive."""
    members = (data for archive in plan.archives.values() for data in archive.values())
    if plan.errors and any(map(is_bitcode, members)):
        return True
    compilers = set(plan.command.fat_lto)
    if capture.watches_gcc and not capture.was_refused:
        compilers.discard("gcc")
    return any(has_ir(file, compiler) for compiler in compilers for file in plan.objects)
