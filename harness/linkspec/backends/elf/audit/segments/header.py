"""Whether an output is a file that the kernel or a loader can load, of the kind that was asked for.

These checks need no layout and come first: nothing more can be said of a file that does not load.
"""

from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import ET
from linkmodel.formats.elf.elf_class import class_of, read_header
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Header
from linkmodel.formats.errors import FormatError
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.script_allowances import spare_script
from linkspec.backends.elf.audit.segments.cpu import check_flags
from linkspec.backends.elf.audit.segments.dynamic import check_dynamic
from linkspec.backends.elf.audit.segments.options import check_options
from linkspec.backends.elf.audit.segments.program_headers import (
    check_loads,
    check_other_segments,
    sets_addresses,
)
from linkspec.backends.elf.audit.tally import Fault, Faults, summarise
from linkspec.results import Observations, Reason

OUTPUT = "the output"

_FILE_TYPES = {
    Output.PROGRAM: ET.EXEC,
    Output.PIE: ET.DYN,
    Output.SHARED: ET.DYN,
    Output.RELOCATABLE: ET.REL,
}
_EI_VERSION, _EI_OSABI = 6, 7
_LINUX_OSABIS = (0, 3)  # System V and GNU


def load_output(plan: Plan, data: bytes) -> tuple[Image | None, Observations]:
    """The image, whose tables are all known to parse, or None if the output cannot be loaded."""
    faults: list[Fault | Reason] = []
    rule = "structure.header"
    try:
        faults += check_header(plan, read_header(OUTPUT, data))
        if (seen := summarise(faults)).findings:
            return None, seen
        rule = "structure.segments"
        image = read_image(OUTPUT, data)
        faults += check_loads(plan, image)
        if (seen := summarise(faults)).findings:
            return None, seen
        faults += check_flags(plan, image.header)
        faults += check_other_segments(plan, image)
        rule = "structure.dynamic"
        faults += check_dynamic(plan, image)
        faults += check_options(plan, image)
    except FormatError as error:
        return None, summarise([*faults, Fault(rule, "damaged", str(error))])
    return image, summarise(spare_script(plan, faults))


def check_header(plan: Plan, header: Header) -> Faults:
    command, rule = plan.command, "structure.header"
    is_based = command.output is Output.PIE and (
        command.image_base or sets_addresses(command) or plan.script.lays_out
    )
    wanted = _FILE_TYPES[command.output]
    if header.type != wanted:
        message = f"e_type is {header.type}, but a {command.output.value} has ET_{wanted.name}"
        is_fixed = is_based and header.type == ET.EXEC
        yield Fault(rule, "type", message).exempt("based-pie-marked-fixed", when=is_fixed)
    if header.machine != plan.arch.machine:
        yield Fault(rule, "cpu", f"e_machine is {header.machine}, which is not {plan.arch.name}")
    elif class_of(header) is not plan.arch.elf:
        bits = 8 * plan.arch.word_size
        yield Fault(
            rule, "class", f"the output is not ELF{bits}, as a file for {plan.arch.name} is"
        )
    if command.is_program:
        return  # The kernel reads neither of the rest.
    if (header.ident[_EI_VERSION], header.version) != (1, 1):
        yield Fault(rule, "version", "the header's ELF version is not 1")
    if header.ident[_EI_OSABI] not in _LINUX_OSABIS:
        yield Fault(rule, "abi", f"the header names OS ABI {header.ident[_EI_OSABI]}")
