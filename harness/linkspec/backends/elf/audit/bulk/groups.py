"""Groups equivalent sites, so that the solver need check only one or two of each group.

Sites that name the same target in the same way, and reach the same PLT entry, GOT slot or number,
are either all right or all wrong. So are instructions that were rewritten in the same way.
"""

from typing import NamedTuple

import numpy as np

from linkmodel.arch.fields import read_words
from linkmodel.arch.table import Operand, RelocationType
from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, distinct
from linkmodel.link.columns import numbers
from linkspec.backends.elf.audit.bulk.contents import Rewrites
from linkspec.backends.elf.audit.bulk.keys import leaders
from linkspec.backends.elf.audit.bulk.trial import Trial

_OWN_DISTANCE, _OWN_ADDRESS, _SAME_BYTES, _SAME_DESTINATION = range(4)


class Groups(NamedTuple):
    site: Numbers
    leader: Numbers
    """For each of those sites, the first of its group."""
    judged: Numbers
    """The sites that the solver checks on behalf of their groups."""


def group_plain_sites(trial: Trial, sites: Numbers, is_guess: Flags) -> Groups:
    """Group sites that were read, and whose instructions were not rewritten."""
    units = trial.units
    sites = sites[_is_self_contained(trial, sites)]
    patch = trial.patch[sites]
    filling = np.append(trial.patch_info, NONE)[patch]
    use = units.type[sites] << 2 | _is_branch(trial, sites) << 1 | is_guess[units.unit[sites]]
    use |= trial.variant[sites].astype(np.int64) << 32
    columns = units.targets(sites), units.addend[sites], trial.operand[sites], filling, use
    leader = sites[leaders(*columns)]
    return Groups(sites, leader, sites[leader == sites])


def group_short_jumps(trial: Trial, sites: Numbers, is_guess: Flags) -> Groups:
    """Group shortened jumps that reach their targets. The solver checks one's opcode."""
    variant = trial.variant[sites].astype(np.int64)
    leader = sites[leaders(variant << 1 | is_guess[trial.units.unit[sites]])]
    return Groups(sites, leader, sites[leader == sites])


def group_rewritten_sites(
    trial: Trial, rewrites: Rewrites, is_fixed: Flags, is_guess: Flags
) -> Groups:
    """Group sites whose new code differs only in its last four bytes.

    Those bytes must follow from each site's place and target by one formula. The solver checks the
    first and last site of each group, which shows whether the formula is the right one."""
    units = trial.units
    is_usual = trial.is_whole[rewrites.site] & _is_self_contained(trial, rewrites.site)
    chosen = np.flatnonzero(is_usual & is_fixed[units.unit[rewrites.site]])
    chosen = chosen[trial.places(rewrites.site[chosen]).argsort(kind="stable")]
    sites, end, pattern, tail = (column[chosen] for column in rewrites)
    destination = trial.places(sites) + (end - units.position[sites]) + tail
    goal, target = units.goal[sites], units.targets(sites)
    use = pattern, units.addend[sites], units.type[sites] << 1 | is_guess[units.unit[sites]]

    twin = leaders(target, tail, *use)
    form = np.where(np.bincount(twin)[twin] > 1, _SAME_BYTES, _SAME_DESTINATION)
    value = np.where(form == _SAME_BYTES, tail, destination)
    is_own = is_fixed[goal] & trial.having(_reads_slot, units.type[sites])
    symbol = trial.targets(sites) - units.addend[sites]
    form[is_own & (tail == symbol)] = _OWN_ADDRESS
    form[is_own & (destination == symbol)] = _OWN_DISTANCE
    target[form <= _OWN_ADDRESS] = value[form <= _OWN_ADDRESS] = 0

    leader = leaders(target, value, form, *use)
    last = np.zeros(len(sites), np.int64)
    np.maximum.at(last, leader, np.arange(len(sites)))
    firsts = distinct(leader)
    return Groups(sites, sites[leader], sites[np.concatenate((firsts, last[firsts]))])


def _reads_slot(row: RelocationType) -> bool:
    return row.operand is Operand.GOT_SLOT


def _depends_on_earlier_code(row: RelocationType) -> bool:
    """The base of a DTP offset depends on whether an earlier local-dynamic sequence was relaxed."""
    return row.operand in (Operand.DTP_OFFSET, Operand.TLS_MODULE_SLOTS)


def _is_absolute_field(row: RelocationType) -> bool:
    return row.is_absolute and not row.immediate


def _is_self_contained(trial: Trial, sites: Numbers) -> Flags:
    """Whether each site's meaning is independent of other sites, and of records about its place."""
    units, kinds = trial.units, trial.units.type[sites]
    is_in_context = trial.having(_depends_on_earlier_code, kinds)
    # In a static program, a pointer to an IFUNC is filled by a record that no header lists.
    is_word = trial.having(_is_absolute_field, kinds)
    is_to_ifunc = units.plan.target_columns.type[units.symbol[sites]] == STT.GNU_IFUNC.value
    is_contained: Flags = ~(is_in_context | (is_word & is_to_ifunc))
    return is_contained


def _is_branch(trial: Trial, sites: Numbers) -> Numbers:
    """Whether each site is a branch. This is worked out once per type and two preceding bytes."""
    units, is_branch = trial.units, trial.memory.cpu.is_branch
    unit, position = units.unit[sites], units.position[sites]
    length = np.minimum(position - units.source[unit], 2)
    length[units.plan.inputs.sections.flags[units.section[unit]] & SHF.EXECINSTR.value == 0] = 0
    before = read_words(units.data, position - 2, 2) >> 8 * (2 - length)
    key = units.type[sites] << 18 | length << 16 | before
    keys = distinct(key)
    answers = (
        is_branch((n & 0xFFFF).to_bytes(2, "little"), Relocation(n >> 16 & 3, n >> 18, 0, 0))
        for n in keys.tolist()
    )
    found: Numbers = numbers(answers)[keys.searchsorted(key)]
    return found
