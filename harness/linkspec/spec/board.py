"""The board on which a spec's firmware is run: the keys under `run.board`."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from linkspec.spec.values import NOT_EMPTY, Count, Name, Record, or_just_one

BLOCK = 0x1000
"""Unicorn maps memory in blocks of this size."""
_LARGEST_BANK, _MOST_BANKS, _TOP = 64 << 20, 8, 0xE000_0000
"""The addresses from `_TOP` upwards are reserved for the CPU's own registers and tables."""


def _check_block(number: int) -> int:
    if number % BLOCK:
        raise ValueError(f"{number:#x} is not a multiple of {BLOCK:#x}")
    return number


Blocks = Annotated[Count, AfterValidator(_check_block)]


class Bank(Record):
    origin: Blocks
    length: Blocks

    @model_validator(mode="after")
    def _has_a_supported_length(self) -> Self:
        if not 0 < self.length <= _LARGEST_BANK:
            raise ValueError(f"a bank's length is from {BLOCK:#x} to {_LARGEST_BANK:#x}")
        return self

    @property
    def addresses(self) -> range:
        return range(self.origin, self.origin + self.length)


Banks = Annotated[tuple[Bank, ...], NOT_EMPTY, Field(max_length=_MOST_BANKS), or_just_one(Bank)]


class Board(Record):
    """The last output is programmed into flash and run from reset, with no kernel or loader."""

    flash: Banks
    """The banks that hold the sections at their load addresses. The CPU boots from the origin of
    the first."""
    ram: Banks
    """The banks of RAM, which hold garbage at reset."""
    ports: Blocks = 0x4000_0000
    """The address of the I/O ports. A byte stored there is printed. A byte stored at `ports + 4`
    ends the run, and is its `exit` status."""
    core: Name | None = None
    """The processor model to emulate. Default: the first that linkspec has for the CPU."""

    @model_validator(mode="after")
    def _fits_in_the_address_space(self) -> Self:
        spans = [bank.addresses for bank in (*self.flash, *self.ram)]
        spans = sorted([*spans, range(self.ports, self.ports + BLOCK)], key=lambda span: span.start)
        for low, high in pairwise(spans):
            if high.start < low.stop:
                raise ValueError(f"two of flash, RAM and the ports overlap at {high.start:#x}")
        if spans[-1].stop > _TOP:
            raise ValueError(f"flash, RAM and the ports must lie below {_TOP:#x}")
        return self
