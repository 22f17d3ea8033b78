"""A row's formulas give an array of sites what they give each site alone."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkmodel.arch import ARCHES
from linkmodel.arch.fields import lie_within, read_values, read_words, write_values
from linkmodel.arch.immediate import signed
from linkmodel.arch.riscv64 import ARCH as RISCV
from linkmodel.arch.riscv64 import R

pytestmark = pytest.mark.filterwarnings("error")

EDGES = sorted(
    {
        signed(sign * (1 << bit) + step, 64)
        for bit in range(64)
        for sign in (1, -1)
        for step in (-0x801, -0x800, -1, 0, 1)
    }
)
NUMBERS = st.one_of(st.sampled_from(EDGES), st.integers(-(2**63), 2**63 - 1))


def distinct_rows(cpu):
    """Types that differ only in their names and operands have the same formulas."""
    rows = ARCHES[cpu].relocations.values()
    return {row._replace(name="", operand=None): row for row in rows}.values()


def column(numbers):
    return np.array(numbers, np.int64)


def wrapped(numbers):
    return [signed(number, 64) for number in numbers]


def check_fields(row, values, noise):
    step = row.size + 1  # So that most fields are not aligned.
    offsets = [1 + step * n for n in range(len(values))]
    length = offsets[-1] + row.size
    old = (noise * (length // len(noise) + 1))[:length]
    held = [row.decode(old[at : at + row.size]) for at in offsets]
    assert read_values(row, old, column(offsets)).tolist() == wrapped(held), row.name

    expected, actual = bytearray(old), bytearray(old)
    for at, value in zip(offsets, values, strict=True):
        expected[at : at + row.size] = row.encode(value, old[at : at + row.size])
    given_values = column(values)
    write_values(row, actual, column(offsets), given_values)
    assert actual == expected, row.name
    assert row.fits(given_values).tolist() == [row.fits(value) for value in values], row.name
    assert row.is_aligned(given_values).tolist() == [row.is_aligned(value) for value in values]
    assert given_values.tolist() == values


@pytest.mark.parametrize("cpu", ARCHES)
def test_every_row_at_the_edge_of_every_width(cpu):
    for row in distinct_rows(cpu):
        check_fields(row, EDGES, bytes(n * 89 % 256 for n in range(251)))


@pytest.mark.parametrize("cpu", ARCHES)
@settings(max_examples=25, deadline=None)
@given(
    sites=st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), min_size=1, max_size=6),
    got=NUMBERS,
    noise=st.binary(min_size=1, max_size=23),
)
def test_every_row_on_any_numbers(cpu, sites, got, noise):
    for row in distinct_rows(cpu):
        values = wrapped(row.compute(*site, got) for site in sites)
        assert row.compute(*map(column, zip(*sites, strict=True)), got).tolist() == values
        check_fields(row, values, noise)


def test_all_the_terms_of_a_sum_at_one_offset_count():
    buffer = bytearray(b"\x10\x00\x20\x00")
    write_values(RISCV.relocations[R.SUB16], buffer, column([2, 0, 2]), column([1, 2, 4]))
    assert buffer == b"\x0e\x00\x1b\x00"


@pytest.mark.parametrize("offset", [-1, -(2**63), 9, 2**63 - 1])
@pytest.mark.parametrize("number", [R.ABS32, 5 << 16 | R.SET_ULEB128, 10 << 16 | R.SET_ULEB128])
def test_a_field_outside_the_buffer_is_refused(number, offset):
    row, buffer, offsets = RISCV.relocations[number], bytearray(12), column([0, offset])
    assert lie_within(buffer, offsets, row.size).tolist() == [True, False]
    with pytest.raises(IndexError):
        read_values(row, buffer, offsets)
    with pytest.raises(IndexError):
        write_values(row, buffer, offsets, offsets)


def test_nothing_is_read_from_an_empty_buffer():
    assert read_words(b"", column([]), 8).tolist() == []


def test_the_tables_do_not_import_numpy():
    code = "import sys, linkmodel.arch; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
