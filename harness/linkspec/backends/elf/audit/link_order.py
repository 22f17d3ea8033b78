"""Checks that SHF_LINK_ORDER sections lie in the order of the sections that they describe."""

from collections import Counter, defaultdict
from itertools import pairwise

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.file import Section
from linkmodel.link.resolve.section_order import family_of
from linkspec.backends.elf.audit.effects.order import addresses_of
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.tally import Fault, Faults


def check_link_order(recovery: Recovery) -> Faults:
    """Two are compared if every linker joins them, and also joins the two that they describe."""
    plan, addresses = recovery.plan, addresses_of(recovery)
    sharing = Counter(addresses.values())
    rules = plan.script.rules_by_member()

    def output_of(section: Section) -> object:
        return rules.get(section) or (family_of(section.name) or section.name, section.is_code)

    groups: dict[object, list[tuple[Section, Section]]] = defaultdict(list)
    for section in addresses:
        if section.flags & SHF.LINK_ORDER and section.link < len(plan.live[section].sections):
            described = plan.live[section].sections[section.link]
            # A folded section has no place of its own.
            if described in addresses and sharing[addresses[described]] == 1:
                key = output_of(section), section.flags & SHF.WRITE, output_of(described)
                groups[key].append((section, described))
    for group in groups.values():
        for (first, of_first), (second, of_second) in pairwise(group):
            if addresses[of_first] > addresses[of_second]:
                message = f"{first} for {of_first} comes before {second} for {of_second}"
                details = (
                    f"{of_first} is at {addresses[of_first]:#x}",
                    f"{of_second} is at {addresses[of_second]:#x}",
                )
                yield Fault("layout.link-order", "order", message, details)
