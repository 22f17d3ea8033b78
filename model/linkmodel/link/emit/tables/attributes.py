"""What the output says that it needs of the CPU: all that any of its inputs does."""

from functools import reduce
from operator import or_

from linkmodel.link.check.abi_flags import attribute_sections, has_code
from linkmodel.link.emit.state import Link


def header_flags(link: Link) -> int:
    """The plan has made sure that those with code agree where they must."""
    objects = [file for file in link.plan.objects if has_code(file)] or link.plan.objects[:1]
    return reduce(or_, (file.header.flags for file in objects), 0)


def add_attributes(link: Link) -> None:
    sections = attribute_sections(link.plan)
    if sections and link.cpu.merge_attributes:
        merged = link.cpu.merge_attributes([(section.file, section.data) for section in sections])
        link.table(sections[0].name, sections[0].type, 0).append(merged)
