"""Compares the bytes of all placed units with the output's, and finds the rewritten sites."""

from typing import NamedTuple

import numpy as np

from linkmodel.arch.fields import write_words
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.tables import Flags, Numbers
from linkmodel.link.columns import numbers, spans
from linkspec.backends.elf.audit.bulk.trial import Trial

_BEFORE, _AFTER = 4, 24
"""A window extends at most so many bytes before and after the start of its field."""
_TAIL = 4


class Rewrites(NamedTuple):
    """The sites whose instructions the linker changed, in order."""

    site: Numbers
    end: Numbers
    """The end of each site's window, in `Units.data`."""
    pattern: Numbers
    """A number shared by sites with equal old bytes, and equal new bytes but for the last four."""
    tail: Numbers
    """The last four new bytes, as a signed number."""


class Contents(NamedTuple):
    fits: Flags
    """By unit: it is placed, and its bytes are there, apart from its fields and windows."""
    rewrites: Rewrites


def compare_contents(trial: Trial) -> Contents:
    units = trial.units
    differences = _differences(trial)
    _clear_fields(trial, differences)
    trial.mark_deletions(differences)
    wrong = _nonzero(differences)
    rewrites, starts = _find_rewrites(trial, wrong)
    differences[spans(starts, rewrites.end)] = 0
    fits = trial.is_placed.copy()
    fits[units.source.searchsorted(wrong[differences[wrong] != 0], "right") - 1] = False
    zeros = np.flatnonzero(units.is_zeros & fits[:-1])
    offset, stored, _, _ = trial.locate(trial.address[zeros])
    length = np.minimum(stored, units.size[zeros])
    for unit, start, size in np.stack((zeros, offset, length), axis=1)[length > 0].tolist():
        fits[unit] = trial.memory.data.count(0, start, start + size) == size
    return Contents(fits, rewrites)


def _differences(trial: Trial) -> np.ndarray:
    """For each byte of `Units.data`, the bits that the output has changed."""
    units = trial.units
    placed = np.flatnonzero(trial.is_placed[:-1] & ~units.is_zeros & (trial.size > 0))
    start, end, offset = trial.runs(placed)
    shift = offset - start
    is_edge = np.ones(len(start) + 1, bool)  # Units that stay adjacent are copied together.
    is_edge[1:-1] = (start[1:] != end[:-1]) | (shift[1:] != shift[:-1])
    runs = start[is_edge[:-1]].tolist(), end[is_edge[1:]].tolist(), shift[is_edge[:-1]].tolist()
    old = np.frombuffer(units.data, np.uint8)
    new = old.copy()
    into, output = new.data, memoryview(trial.memory.data)
    for first, last, distance in zip(*runs, strict=True):
        into[first:last] = output[first + distance : last + distance]
    new ^= old
    return new


def _clear_fields(trial: Trial, differences: np.ndarray) -> None:
    units = trial.units
    trial.clear_fields(differences)
    # The length of an unwind record may change, and so may the distance back to its CIE.
    write_words(differences, units.source[units.cies], WORD.size, np.zeros(1, np.int64))
    write_words(differences, units.source[units.fdes], PC_BEGIN_OFFSET, np.zeros(1, np.int64))


def _nonzero(data: np.ndarray) -> Numbers:
    words = np.flatnonzero(data.view(np.int64) != 0)
    word, byte = data.reshape(-1, 8)[words].nonzero()
    return 8 * words[word] + byte


def _find_rewrites(trial: Trial, wrong: Numbers) -> tuple[Rewrites, Numbers]:
    """Find the rewritten sites near these changed bytes. Also return their windows' starts."""
    units, output = trial.units, trial.memory.data
    first = units.position.searchsorted(wrong - _AFTER, "right")
    stop = units.position.searchsorted(wrong + _BEFORE, "right")
    near = spans(np.maximum(first, np.append(0, stop)[:-1]), stop)
    near = near[units.may_be_rewritten(near) & trial.is_placed[units.unit[near]]]
    near = near[trial.variant[near] == 0]
    found_windows = [window for _, window in units.fields(near)]
    near = near[np.fromiter(map(bool, found_windows), bool)]
    windows = list(filter(None, found_windows))
    unit, edges = units.unit[near], numbers(n for window in windows for n in window[:2])
    old_start, old_end = (units.source[unit] + edges[n::2] for n in (0, 1))
    new_start, new_end = (
        trial.offset[unit] + edges[n::2] - trial.deleted(unit, edges[n::2]) for n in (0, 1)
    )
    rows = np.stack((near, old_start, old_end, new_start, new_end), 1).tolist()
    patterns: dict[tuple[bytes, bytes, int], int] = {}
    found: list[int] = []
    for window, (site, start, end, first, stop) in zip(windows, rows, strict=True):
        old, new = units.data[start:end], output[first:stop]
        if window.is_rewritten(old, new):
            pattern = patterns.setdefault((old, new[:-_TAIL], len(new)), len(patterns))
            tail = int.from_bytes(new[-_TAIL:], "little", signed=True)
            found += start, site, end, pattern, tail
    starts, *others = numbers(found).reshape(-1, 5).T
    return Rewrites(*others), starts
