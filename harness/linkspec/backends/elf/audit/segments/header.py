"""Checks that an output is a loadable ELF file of the kind that was asked for.

These checks need no layout, and run first. If the file cannot be loaded, the audit stops here.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import or_

from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import ET, PT
from linkmodel.formats.elf.elf_class import class_of, read_header
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Header, Segment
from linkmodel.formats.errors import FormatError
from linkmodel.link.check.abi_flags import has_code
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.script_allowances import spare_script
from linkspec.backends.elf.audit.segments import program_headers
from linkspec.backends.elf.audit.segments.dynamic import check_dynamic
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.segments.options import check_options
from linkspec.backends.elf.audit.tally import Fault, Faults, summarise
from linkspec.results import Observations, Owned, Reason

OUTPUT = "the output"

_FILE_TYPES = {
    Output.PROGRAM: ET.EXEC,
    Output.PIE: ET.DYN,
    Output.SHARED: ET.DYN,
    Output.RELOCATABLE: ET.REL,
}
_EI_VERSION, EI_OSABI, _EI_ABIVERSION, _EI_PAD = 6, 7, 8, 9
_LATEST_ABI_VERSIONS = {0: 0, 3: 2}
"""The highest EI_ABIVERSION that glibc accepts on every CPU, for the System V and GNU OS ABIs."""


ImageReader = Callable[[str, bytes], Image]


def load_output(
    link: Expected, data: bytes, read: ImageReader = read_image
) -> tuple[Image | None, Observations]:
    """Read the output, and check its headers and dynamic section.

    The image is None if the output cannot be loaded. Otherwise its dynamic tables are known to
    parse."""
    faults: list[Fault | Reason | Owned] = []
    plan, rule = link.plan, "structure.header"
    try:
        faults += check_header(link, read_header(OUTPUT, data))
        if (seen := summarise(link.excuse(faults))).findings:
            return None, seen
        rule = "structure.segments"
        image = read(OUTPUT, data)
        if covered := program_headers.covered_headers(link, image):
            message = f"{program_headers.describe(covered)} lies under another"
            faults.append(Fault(rule, "covered", message).exempt("address-covers-headers"))
            image = _without_headers(image, covered)
        faults += program_headers.check_loads(link, image)
        if (seen := summarise(link.excuse(faults))).findings:
            return None, seen
        faults += _check_unread_fields(link, image.header)
        if plan:
            faults += check_flags(plan, image.header)
        faults += program_headers.check_other_segments(link, image)
        rule = "structure.dynamic"
        faults += check_dynamic(link, image)
        faults += check_options(link.command, image)
    except FormatError as error:
        return None, summarise(link.excuse([*faults, Fault(rule, "damaged", str(error))]))
    return image, summarise(link.excuse(spare_script(plan, faults) if plan else faults))


def _without_headers(image: Image, load: Segment) -> Image:
    segments = (
        each._replace(type=PT.NULL) if each == load or each.type == PT.PHDR else each
        for each in image.segments
    )
    return replace(image, segments=tuple(segments))


def check_header(link: Expected, header: Header) -> Faults:
    command, arch, rule = link.command, link.arch, "structure.header"
    has_sections = link.plan and link.plan.script.source.has_sections
    is_based = command.image_base or command.section_starts or has_sections
    wanted = _FILE_TYPES[command.output]
    if header.type != wanted:
        message = f"e_type is {header.type}, but a {command.output.value} has ET_{wanted.name}"
        if command.output is Output.PIE and header.type == ET.EXEC:
            yield Fault(rule, "based", message).exempt("based-pie-marked-fixed", when=is_based)
        else:
            yield Fault(rule, "type", message)
    if arch is None:
        if link.first_object and header.machine != link.first_object.machine:
            yield Fault(rule, "cpu", f"e_machine is {header.machine}, unlike the first object's")
        return
    if header.machine != arch.machine:
        yield Fault(rule, "cpu", f"e_machine is {header.machine}, which is not {arch.name}")
    elif class_of(header) is not arch.elf:
        message = f"the output is not ELF{8 * arch.word_size}, as a file for {arch.name} is"
        yield Fault(rule, "class", message)
    if command.is_program:
        return  # The kernel reads neither the version nor the OS ABI.
    yield from _check_version(header, "version")
    abi, version = header.ident[EI_OSABI], header.ident[_EI_ABIVERSION]
    if abi not in _LATEST_ABI_VERSIONS:
        inputs = [file.header for file in link.plan.objects] if link.plan else [link.first_object]
        if all(each.ident[EI_OSABI] != abi for each in inputs if each):
            yield Fault(rule, "abi", f"the header names OS ABI {abi}")
    elif version > _LATEST_ABI_VERSIONS[abi]:
        yield Fault(rule, "abi", f"the header names version {version} of OS ABI {abi}")
    if command.output is Output.SHARED and any(header.ident[_EI_PAD:]):
        yield Fault(rule, "padding", "the padding of e_ident is not zero, which glibc refuses")


def _check_version(header: Header, kind: str) -> Faults:
    fields = {"e_ident[EI_VERSION]": header.ident[_EI_VERSION], "e_version": header.version}
    for name, version in fields.items():
        if version != 1:
            message = f"the header's ELF version is not 1: {name} is {version}"
            yield Fault("structure.header", kind, message)


def _check_unread_fields(link: Expected, header: Header) -> Faults:
    """Check the fields that tools read, but that do not affect loading."""
    if link.command.is_program:
        yield from _check_version(header, "unread")
    if header.ehsize != (size := class_of(header).ehdr.size):
        yield Fault("structure.header", "unread", f"e_ehsize is {header.ehsize}, not {size}")


def check_flags(plan: Plan, header: Header) -> Faults:
    """Check e_flags, which names the calling convention.

    A loader refuses a library whose flags are wrong, and a linker refuses such an object. A
    program's flags matter only to tools, so they come under the rule for section headers."""
    rule = "table.sections" if plan.command.is_program else "structure.header"
    if (right := plan.arch.output_flags) and header.flags not in right:
        message = f"e_flags is {header.flags:#x}, but the objects' attributes ask for {right[0]:#x}"
        is_unstated = header.flags == right[0] & ~plan.arch.advisory_flags
        yield Fault(rule, "e_flags", message).exempt("convention-unstated", when=is_unstated)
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
