"""What the model links, the audit finds right."""

import pytest

from linkmodel.link.emit.phases import link_output
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.backends.elf.audit.output import audit_output
from real_programs import program_cases

CASES = [
    case
    if case.id in ("hello-pie", "hello-no-pie")
    else pytest.param(*case.values, id=case.id, marks=[*case.marks, pytest.mark.campaign])
    for case in program_cases()
]


@pytest.mark.parametrize("program", CASES)
def test_a_real_program_audits_clean(shop, program):
    program.compile(shop.folder)
    plan = make_plan(parse_command(program.ld_arguments(shop.folder), shop.folder))
    audit = audit_output(plan, link_output(plan))
    assert audit.findings == []
    assert audit.checked > 10 * sum(audit.unchecked.values())
