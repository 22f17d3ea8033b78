"""Requests about the order of input sections within their output sections."""

import math
from itertools import pairwise

import numpy as np

from linkmodel.formats.elf.abi import ARRAY_TYPES, SHF
from linkmodel.formats.elf.file import Section
from linkmodel.link.resolve.section_order import is_shuffled, listed_ranks
from linkspec.backends.elf.audit.effects.request import Request
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.tally import Fault, Faults

_HAVE_THEIR_OWN_ORDER = (".init", ".fini", ".preinit", ".ctors", ".dtors")
_MAY_NEED_THUNKS = 1 << 20
"""In so much code, lld may put the listed sections in the middle, so that more calls reach."""
_NEVER_IN_ORDER_BY_CHANCE = 14


def addresses_of(recovery: Recovery) -> dict[Section, int]:
    """Of the sections whose places are certain and that are not empty, lowest first."""
    numbers, starts, _ = recovery.certain_sections
    sections = recovery.plan.inputs.listed(numbers)
    placed = zip(sections, starts.view(np.uint64).tolist(), strict=True)
    return dict(sorted((each for each in placed if each[0].size), key=lambda each: each[1]))


def _by_host(recovery: Recovery) -> dict[Section, dict[Section, int]]:
    """For each output section whose order is open, the addresses of its input sections."""
    addresses, found = addresses_of(recovery), {}
    for host in Hints(recovery.memory.image).sections:
        has_own_order = host.type in ARRAY_TYPES or host.name.startswith(_HAVE_THEIR_OWN_ORDER)
        if host.is_loaded and not (has_own_order or host.flags & SHF.LINK_ORDER):
            found[host] = {
                section: address
                for section, address in addresses.items()
                if 0 <= address - host.address < host.size
                if not (section.flags ^ host.flags) & SHF.TLS
            }
    return found


def check_listed_order(request: Request, recovery: Recovery) -> Faults:
    ranks, hosts = listed_ranks(recovery.plan), _by_host(recovery)
    pieces = map(recovery.inventory.sections.get, ranks)
    if not hosts or any(p and p.size and not recovery.solver.is_certain(p) for p in pieces):
        yield request.unchecked("the places of the listed sections are not all known")
    for host, addresses in hosts.items():
        best: dict[int, tuple[float, Section]] = {}  # Folded sections share their best rank.
        for section, address in addresses.items():
            rank = ranks.get(section, math.inf)
            if address not in best or rank < best[address][0]:
                best[address] = rank, section
        may_be_central = host.is_code and host.size > _MAY_NEED_THUNKS
        ranked = [each for each in best.values() if each[1] in ranks or not may_be_central]
        for (early, first), (late, second) in pairwise(ranked):
            if early > late:
                yield request.ignored(f"{first} comes before {second}")


def check_shuffled(request: Request, recovery: Recovery) -> Faults:
    """A seed of -1 reverses them. Any other allows any order, so only many sections tell."""
    plan, hosts = recovery.plan, _by_host(recovery)
    if len(request.values) > 1 or not hosts or plan.command.requested("symbol-ordering-file"):
        yield request.unchecked("the order that it should give is not known")
        return
    number_of = plan.inputs.number_of
    for host, addresses in hosts.items():
        sections = [section for section in addresses if is_shuffled(plan, section)]
        pairs = [(a, b) for a, b in pairwise(sections) if addresses[a] != addresses[b]]
        kept = [(a, b) for a, b in pairs if number_of[a] < number_of[b]]
        if request.value.endswith("=-1"):
            # The order of files is the linker's choice, but not that of one file's sections.
            for first, second in (pair for pair in kept if pair[0].file == pair[1].file):
                yield request.ignored(f"{first} still comes before {second}")
        elif len(kept) == len(pairs) >= _NEVER_IN_ORDER_BY_CHANCE:
            yield request.ignored(f"the sections of {host.name} are still in order")


def check_unfolded(request: Request, recovery: Recovery) -> Faults:
    addresses = addresses_of(recovery)
    for target in filter(None, map(recovery.plan.symbols.get, request.values)):
        own = target.definition.section
        if own is None or own not in recovery.plan.live or recovery.plan.command.icf == "none":
            continue
        if own not in addresses:
            yield request.unchecked(f"the place of {own} is not known")
        elif twin := next(
            (s for s, a in addresses.items() if a == addresses[own] and s is not own), None
        ):
            message = f"{target.name} is folded with {twin}, despite --keep-unique"
            yield Fault("icf.folds-equals", "unique", message)
