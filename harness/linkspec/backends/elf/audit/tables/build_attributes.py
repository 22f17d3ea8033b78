"""Checks an output's build attributes, which say what CPU and calling convention it needs.

No loader reads them, so an output may have none. But a debugger uses them to choose an instruction
set, and a later link to choose veneers. So if they are there, they must cover every input.
"""

from linkmodel.arch.conventions import conventions_of
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.check.abi_flags import attribute_sections
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "table.attributes"


def check_build_attributes(plan: Plan, output: ElfFile) -> Faults:
    name, conventions = plan.arch.attributes, conventions_of(plan.arch)
    found = next((each.data for each in output.sections if each.name == name), None)
    inputs = [(section.file, section.data) for section in attribute_sections(plan)]
    if not (found and inputs and conventions.merge_attributes and conventions.compare_attributes):
        return
    try:
        conventions.merge_attributes(inputs)
    except (FormatError, UnsupportedFormat):
        return  # The inputs conflict, so there is no right answer to compare with.
    is_copy = any(found == data for _, data in inputs)
    try:
        for difference in conventions.compare_attributes(inputs, found, bool(plan.libraries)):
            fault = Fault(_RULE, "merge", f"{name} {difference}")
            yield fault.exempt("attributes-not-merged", when=is_copy)
    except (FormatError, UnsupportedFormat) as error:
        yield Fault(_RULE, "damaged", f"{name} cannot be read: {error}")
