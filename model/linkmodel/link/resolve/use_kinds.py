"""Sorts a link's sites into kinds, such that a check of one site holds for all of its kind.

The sites of one kind agree in:

- the relocation type;
- whether their section is loaded, writable, code or `.eh_frame`;
- the target itself, if that lies in no section of an object;
- otherwise, the target's type and visibility, whether it is exported or preemptible, and whether
  its section is code, thread-local, discarded or the site's own;
- whether the target's section, and its offset there, are as aligned as the field demands.

A check that needs to know more must add that here. The numbers on which overflow depends differ
within a kind, so each kind comes with their extremes.
"""

from functools import cache
from operator import add
from typing import NamedTuple

import numpy as np

from linkmodel.arch.table import Arch, Operand, RelocationType
from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.tables import Flags, Numbers
from linkmodel.link.columns import NONE, numbers, of_types
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind

_PERMISSIONS = SHF.WRITE | SHF.ALLOC | SHF.EXECINSTR
_CODE, _TLS = SHF.EXECINSTR.value, SHF.TLS.value
_TYPE_BITS = 24
_TARGET_TRAITS = 1 << 12
"""Keys below this encode a target's traits. Above it, each target with no section has its own."""


class Extremes(NamedTuple):
    """Bounds that hold for all the uses of one kind."""

    offset: int
    """The greatest magnitude of the target's value plus the addend."""
    addend: int
    """The greatest magnitude of the addend."""
    section_size: int
    least_distance: int
    """From the site to the target plus the addend, if the two lie in one section."""
    greatest_distance: int


def sort_into_kinds(plan: Plan) -> tuple[Numbers, list[Extremes], list[Numbers]]:
    """For each kind, in order of first use: its first site, its extremes, and all its sites."""
    sites = _is_use(plan).nonzero()[0]
    if not len(sites):
        return sites, [], []
    sites, starts = _sorted_by(_keys(plan, sites), sites)
    stops = [*starts[1:], len(sites)]
    firsts, extremes = sites[starts], _extremes(plan, sites, starts)
    by_first = firsts.argsort().tolist()
    members = [sites[starts[kind] : stops[kind]] for kind in by_first]
    return firsts[by_first], [extremes[kind] for kind in by_first], members


def _sorted_by(keys: Numbers, sites: Numbers) -> tuple[Numbers, list[int]]:
    """Returns the sites sorted by key, and the position at which each key's run starts."""
    order = keys.argsort(kind="stable")
    keys = keys[order]
    return sites[order], [0, *((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist()]


def _is_use(plan: Plan) -> Flags:
    """For each site, whether it is live, and either is loaded or names an undefined symbol."""
    inputs, sites, targets = plan.inputs, plan.inputs.sites, plan.target_columns
    is_use: Flags = (plan.is_live & inputs.is_loaded)[sites.section]
    undefined = Kind.UNDEFINED
    is_undefined = [target.definition.kind is undefined for target in targets.names]
    if any(is_undefined):
        by_symbol = np.array([*is_undefined, False])[targets.name]
        is_use |= by_symbol[sites.symbol] & plan.is_live[sites.section]
    # The call that ends a TLS sequence is part of it, and goes away when the sequence is relaxed.
    for start in of_types(plan.arch, _starts_sequence, sites.type[:-1]).nonzero()[0].tolist():
        section, following = sites.section[start : start + 2].tolist()
        file = inputs.sections.file.item(section)
        index = sites.symbol.item(start + 1) - inputs.first_symbol.item(file)
        if (
            following == section
            and inputs.objects[file].symbols[index].name == plan.arch.tls_get_addr
        ):
            is_use[start + 1] = False
    return is_use


def _starts_sequence(row: RelocationType) -> bool:
    return row.operand in (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS)


def _keys(plan: Plan, sites: Numbers) -> Numbers:
    """For each site, packs all that this module's docstring lists into the bits of one number."""
    inputs, targets = plan.inputs, plan.target_columns
    symbol, section = inputs.sites.symbol[sites], inputs.sites.section[sites]
    of_section = (inputs.sections.flags & _PERMISSIONS) * 2 + inputs.is_eh_frame
    keys: Numbers = (_target_keys(plan) << _TYPE_BITS)[symbol]
    keys += inputs.sites.type[sites]
    keys <<= 7
    keys += (of_section << 3)[section]
    keys += targets.section[symbol] == section
    if _has_aligned_fields(plan.arch):
        low_bits = of_types(plan.arch, _low_bits, inputs.sites.type[sites])
        keys += 2 * (inputs.sections.align[targets.section[symbol]] & low_bits != 0)
        keys += 4 * ((targets.value[symbol] + inputs.sites.addend[sites]) & low_bits != 0)
    return keys


@cache
def _has_aligned_fields(arch: Arch) -> bool:
    return any(map(_low_bits, arch.relocations.values()))


def _low_bits(row: RelocationType) -> int:
    return row.immediate.align - 1 if row.immediate else 0


def _target_keys(plan: Plan) -> Numbers:
    """For each symbol, the part of the key that depends on its target."""
    inputs, targets = plan.inputs, plan.target_columns
    flags = inputs.sections.flags
    of_section = (flags & _TLS) + (flags & _CODE) * 0x200
    for bit, discarded in ((0x100, plan.discarded), (0x200, plan.script.discarded)):
        if discarded:
            of_section[inputs.among(discarded)] += bit
    of_name = [0x80 * target.exported + 0x40 * target.preemptible for target in targets.names]
    traits = of_section[targets.section] + numbers([*of_name, 0])[targets.name]
    traits += targets.visibility * 0x10 + targets.type
    own = np.where(targets.name == NONE, np.arange(len(traits)) + len(of_name), targets.name)
    return np.where(targets.section == NONE, own + _TARGET_TRAITS, traits)


def _extremes(plan: Plan, sites: Numbers, starts: list[int]) -> list[Extremes]:
    """`starts` says where in `sites` each kind starts."""
    columns = plan.inputs.sites
    value, addend = plan.target_columns.value[columns.symbol[sites]], columns.addend[sites]
    values, addends = _largest(value, starts), _largest(abs(addend), starts)
    distance = value
    distance += addend
    distance -= columns.offset[sites]
    least = np.minimum.reduceat(distance, starts).tolist()
    greatest = np.maximum.reduceat(distance, starts).tolist()
    sizes = _largest(plan.inputs.sections.size[columns.section[sites]], starts)
    return list(map(Extremes, map(add, values, addends), addends, sizes, least, greatest))


def _largest(unsigned: Numbers, starts: list[int]) -> list[int]:
    return list(np.maximum.reduceat(unsigned.view(np.uint64), starts).tolist())
