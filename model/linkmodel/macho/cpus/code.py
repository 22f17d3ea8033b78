"""What each CPU's module provides."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol

from linkmodel.macho.atoms import Atom, Reference, Use
from linkmodel.macho.image import Image


class Row(NamedTuple):
    use: Use
    stores_addend: bool = True
    bias: int = 0


class Reach(NamedTuple):
    """Where an instruction leads."""

    address: int
    is_slot: bool = False
    """It takes the word at that address, and not the address."""


class Helper(NamedTuple):
    """What the code behind an unbound lazy pointer hands to dyld."""

    offset: int
    """Of its entry in the lazy bind table."""
    cookie: int
    """An address in the image, by which dyld knows which one is asking."""
    binder_slot: int


class Misread(Exception):
    """The instructions are no longer a way to do what the object's did."""


class Unpaired(Exception):
    """Half of an address, whose other half is not in the same atom."""


class Code(Protocol):
    @property
    def RELOCATIONS(self) -> Mapping[str, Row]: ...  # noqa: N802

    def free_bits(self, atom: Atom) -> Iterator[tuple[int, int, int]]:
        """What a linker may change: an offset, a size, and the bits of that field."""

    def reach(self, image: Image, atom: Atom, address: int, reference: Reference) -> Reach:
        """For an ADDRESS, a CALL or a GOT reference of an atom that lies at `address`."""

    def stub(self, image: Image, address: int) -> Reach | None:
        """Where the stub or thunk at an address jumps. None if there is none."""

    def helper(self, image: Image, address: int) -> Helper | None: ...

    def binder_arguments(self, first: int, second: int) -> tuple[int, int]:
        """The offset and the cookie, from the two words that the helper leaves on the stack."""
