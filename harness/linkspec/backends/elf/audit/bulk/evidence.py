"""Decides whether a unit that has no fault at its guessed place is certainly there.

A unit is *certain* if a header or a certain unit refers to it. A unit that nothing refers to needs
other evidence of where it starts: its FDE, or neighbours that leave no room on either side. With
that evidence it is certain if no other section looks the same, and otherwise it is a *guess*.
"""

from typing import NamedTuple

import numpy as np

from linkmodel.arch.fields import read_words
from linkmodel.arch.table import Effect, RelocationType
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, is_among
from linkmodel.link.columns import numbers
from linkspec.backends.elf.audit.bulk.keys import mixed
from linkspec.backends.elf.audit.bulk.trial import DIRECT, Trial
from linkspec.backends.elf.audit.inputs.confirmed import Spans

_MOST_ROUNDS, _MOST_STEPS = 4, 16


class Evidence(NamedTuple):
    """Each field is a column, with a row for each unit."""

    is_reached: Flags
    """A chain of references leads to it from the headers."""
    is_certain: Flags
    is_guess: Flags
    has_lookalike: Flags
    """It is not certain, and looks like a section that is a guess."""
    looks: Numbers
    """A number shared by the uncertain sections that look the same. NONE for any other unit."""


def weigh_evidence(
    trial: Trial, fits: Flags, is_faultless: Flags, named: Numbers, listed: Numbers
) -> Evidence:
    """`named` has the units whose places the headers give, and `listed` those in init arrays."""
    units = trial.units
    leads_to = np.where(trial.agrees(slice(None)), units.goal, NONE)
    is_certain = np.zeros(len(fits), bool)
    _spread(trial, leads_to, fits, is_certain, named)
    is_reached = is_certain.copy()
    _spread(trial, leads_to, fits, is_certain, listed)
    is_candidate = ~is_certain
    is_candidate[units.unit[(trial.form == DIRECT) & (leads_to == NONE)]] = False
    has_evidence = _with_own_evidence(trial, fits, is_faultless, is_candidate)
    for _ in range(_MOST_ROUNDS):
        others = np.flatnonzero(~is_certain[: units.first_record])
        looks = _looks(trial, is_certain, others)
        unique = others[has_evidence[others] & (np.bincount(looks)[looks] == 1)]
        if not len(unique):
            break
        _spread(trial, leads_to, fits, is_certain, unique)
    is_believed = is_certain.copy()
    _spread(trial, leads_to, fits, is_believed, np.flatnonzero(has_evidence))
    is_guess = is_believed & ~is_certain
    has_lookalike = np.zeros(len(fits), bool)
    has_lookalike[others] = np.bincount(looks, is_guess[others])[looks] > 0
    all_looks = np.full(len(fits), NONE)
    all_looks[others], all_looks[is_certain] = looks, NONE
    return Evidence(is_reached, is_certain, is_guess, has_lookalike & ~is_certain, all_looks)


def misleading_guesses(
    trial: Trial, evidence: Evidence, rests_on_order: Flags, is_fixed: Flags
) -> Flags:
    """The guesses that rest on the order of the objects, and that could mislead the solver.

    Sections that look the same can swap places only together with those that they refer to, and
    those that refer to them. So if the solver has to place any of those, it must place them all."""
    units, looks = trial.units, evidence.looks
    is_found = np.zeros(len(is_fixed), bool)
    is_at_risk: Flags = rests_on_order & evidence.is_guess & is_fixed & (looks != NONE)
    if not is_at_risk.any():
        return is_found
    sites = units.sites_of(np.flatnonzero(looks != NONE))
    sites = sites[(looks[units.goal[sites]] != NONE) & (units.goal[sites] != units.unit[sites])]
    ends = np.concatenate((units.unit[sites], units.goal[sites]))
    others = np.concatenate((units.goal[sites], units.unit[sites]))
    is_open = (looks != NONE) & ~is_fixed
    for _ in range(_MOST_STEPS):
        is_near = np.zeros(len(is_fixed), bool)
        is_near[others[is_open[ends]]] = True
        is_near[ends] |= is_among(looks[ends], looks[is_open])
        if not (is_new := is_near & is_at_risk & ~is_open).any():
            return is_found
        is_found |= is_new
        is_open |= is_new
    return is_at_risk


def _spread(trial: Trial, leads_to: Numbers, fits: Flags, marked: Flags, new: Numbers) -> None:
    """Mark the `new` units and all that they refer to, directly or not, as far as the bytes fit."""
    units, last = trial.units, np.zeros(len(fits), np.int64)
    is_open = fits & ~marked
    while len(new := new[is_open[new]]):
        while len(new):
            positions = np.arange(len(new))
            last[new] = positions
            new = new[last[new] == positions]
            marked[new], is_open[new] = True, False
            new = leads_to[units.sites_of(new)]
            new = new[is_open[new]]
        has_code = marked[units.code]
        new = np.concatenate((units.fdes[has_code], units.cies[has_code]))


def _with_own_evidence(trial: Trial, fits: Flags, is_faultless: Flags, among: Flags) -> Flags:
    """The sections whose FDEs or neighbours show where they start. Zeros fit anywhere, so a section
    of zeros is never among them."""
    units = trial.units
    has_evidence = np.zeros(len(fits), bool)
    if not (among & is_faultless)[: units.first_record].any():
        return has_evidence
    spans = Spans.of(np.flatnonzero(fits[:-1]), trial.address, trial.size)
    is_joined = np.zeros(len(spans.unit) + 1, bool)
    is_joined[1:-1] = spans.start[1:] - spans.reach[:-1] < units.align[spans.unit[1:]]
    has_evidence[spans.unit[is_joined[:-1] & is_joined[1:]]] = True
    has_evidence[units.code] = True
    has_evidence[units.code[~is_faultless[units.fdes]]] = False
    has_evidence[units.first_record :] = False
    has_evidence &= among & is_faultless
    bare = np.flatnonzero(has_evidence[:-1] & (np.diff(units.first_site) == 0))
    has_evidence[bare] = [any(units.sections[unit].data) for unit in bare.tolist()]
    return has_evidence


def _is_term(row: RelocationType) -> bool:
    return row.effect is not Effect.SET


def _looks(trial: Trial, is_certain: Flags, sections: Numbers) -> Numbers:
    """Number the sections so that two are equal if each might be faultless in the other's place.

    The number depends on a section's bytes, and on those of its targets whose places are known."""
    units = trial.units
    sites = units.sites_of(sections)
    goal, inside = units.goal[sites], units.position[sites] - units.source[units.unit[sites]]
    # A distance between two labels may be the same in many places.
    is_known = is_certain[goal] & ~trial.having(_is_term, units.type[sites])
    known = np.where(is_known, trial.targets(sites), 0)
    # Any equal string would do, wherever it is.
    entries = np.flatnonzero(goal >= units.first_entry)
    first_bytes = read_words(units.data, units.source[goal[entries]], 8)
    known[entries] = first_bytes << 8 * (8 - units.size[goal[entries]]).clip(0)
    foreign = np.flatnonzero(goal == NONE)
    homes = units.plan.target_columns.section[units.symbol[sites[foreign]]]
    known[foreign] = np.where(homes == NONE, units.targets(sites[foreign]), 0)
    totals = np.append(0, mixed(inside, known).cumsum())
    ends = np.append(0, np.diff(units.first_site)[sections].cumsum())
    hashes = np.diff(totals[ends]).tolist()
    contents = (units.sections[unit].data for unit in sections.tolist())
    seen: dict[tuple[bytes, int], int] = {}
    return numbers(seen.setdefault(key, len(seen)) for key in zip(contents, hashes, strict=True))
