"""Accounts for the gaps in filled output sections whose bounds the script leaves to the linker.

Such a gap follows something of unknown size, such as merged strings. It shows up only at the end of
the audit, as a run of bytes that no check owns.
"""

from collections.abc import Iterator, Mapping
from os.path import commonprefix

import numpy as np

from linkmodel.formats.elf.tables import Flags, Numbers
from linkmodel.formats.script.syntax import OutputRule
from linkspec.backends.elf.audit.inputs.pieces import Role
from linkspec.backends.elf.audit.ownership import Explainer, Freedom, checked, unchecked
from linkspec.backends.elf.audit.script.comparison import NO_FILL
from linkspec.backends.elf.audit.script.observed import ObservedImage
from linkspec.results import Owned

_OTHER_PADDING = "they are padding, in a section that the script fills with something else"


def explain_gaps(
    observed: ObservedImage,
    fills: Mapping[OutputRule, set[bytes]],
    others: Explainer,
    starts: Numbers,
    ends: Numbers,
    is_zeros: Flags,
) -> Iterator[Owned]:
    """Own the runs that repeat their section's fill, and let `others` explain the rest.

    Zeros or no-ops in place of the fill stay unchecked, since the linker may have ignored it."""
    solver, data = observed.solver, observed.solver.memory.data
    inner_starts, inner_ends = starts.copy(), ends.copy()  # The runs without fill at either end.
    is_always_filled, own = np.zeros(len(starts), bool), []
    for output, patterns in fills.items():
        header = observed.header(output)
        if patterns == {NO_FILL} or header is None or not (header.is_loaded and header.data):
            continue
        first, last = header.offset, header.offset + len(header.data)
        for run in np.flatnonzero((starts < last) & (ends > first)).tolist():
            start, end = starts.item(run), ends.item(run)
            low, high = max(start, first), min(end, last)
            gap, is_always_filled[run] = data[low:high], NO_FILL not in patterns
            is_fill = any(gap in _repeated(pattern, len(gap)) for pattern in patterns)
            if is_zeros[run]:
                following = solver.occupancy.within(header.address + end - first, 1)
                aligns_entry = end < last and any(p.role is Role.ENTRY for p in following)
                if not (is_fill or aligns_entry):
                    own.append(unchecked(_OTHER_PADDING, start, end - start, in_file=True))
            elif any(data[start:low] + data[high:end]):
                continue  # The run goes on beyond the section.
            elif is_fill:
                own.append(checked(start, end - start, in_file=True))
            else:  # An unused string may lie beside the gap.
                inner_starts[run], inner_ends[run] = (low + n for n in _inner(gap, patterns))
    for owned in others(inner_starts, inner_ends, is_zeros):
        runs = np.atleast_1d(inner_starts.searchsorted(owned.start))
        yield owned._replace(start=starts[runs], size=ends[runs] - starts[runs])
        if owned.why == Freedom.CODE_FILL:
            runs = runs[is_always_filled[runs]]
            yield unchecked(_OTHER_PADDING, starts[runs], ends[runs] - starts[runs], in_file=True)
    yield from own


def _repeated(pattern: bytes, size: int) -> bytes:
    """Enough copies of a pattern to hold `size` bytes that start at any point in it."""
    return pattern * (size // len(pattern) + 2)


def _inner(run: bytes, patterns: set[bytes]) -> tuple[int, int]:
    """Return the bounds of what is left of a run without a filled gap at its start or its end."""
    gaps = [_repeated(pattern, len(run)) for pattern in patterns - {NO_FILL}]
    start = max(len(commonprefix([run, gap])) for gap in gaps)  # noqa: RUF071
    ends = range(start + 1, len(run) + 1)
    rest = memoryview(run)
    return start, next(end for end in ends if any(gap.startswith(rest[end:]) for gap in gaps))
