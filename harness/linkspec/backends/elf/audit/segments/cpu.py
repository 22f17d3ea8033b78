"""What the output says that its code needs of a CPU: e_flags, and the section of attributes."""

from functools import reduce
from operator import or_

from linkmodel.arch.code import cpu_of
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Header
from linkmodel.link.check.abi_flags import has_code
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.tally import Fault, Faults


def check_flags(plan: Plan, header: Header) -> Faults:
    """A loader and a later link refuse a file for another calling convention. Of a program's
    flags only tools take notice, as they do of its section headers."""
    rule = "table.sections" if plan.command.is_program else "structure.header"
    stated = [file.header.flags for file in plan.objects if has_code(file)]
    if not (stated and plan.arch.abi_flags):
        return
    wanted = reduce(or_, stated)
    allowed = reduce(or_, (file.header.flags for file in plan.objects))
    allowed |= reduce(or_, (library.image.header.flags for library in plan.libraries), 0)
    is_other_abi = (header.flags ^ wanted) & plan.arch.abi_flags
    if is_other_abi or wanted & ~header.flags or header.flags & ~allowed:
        message = f"e_flags is {header.flags:#x}, but the objects' code has {wanted:#x}"
        yield Fault(rule, "e_flags", message)


def check_attributes(plan: Plan, image: Image, output: ElfFile) -> Faults:
    """The segment is optional, and is how a reader of program headers comes to the section."""
    name, kind = plan.arch.attributes, cpu_of(plan.arch).attributes_segment
    section = next((section for section in output.sections if name and section.name == name), None)
    for segment in image.segments:
        described = segment.offset, segment.filesz
        if segment.type == kind and section and described != (section.offset, section.size):
            message = f"the program header for {name} disagrees with its section header"
            yield Fault("table.sections", "attributes", message)
