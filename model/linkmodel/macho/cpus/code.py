"""The interface of a CPU's module, and the records that it returns."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol

from linkmodel.macho.atoms import Atom, Reference, Use
from linkmodel.macho.image import Image


class Row(NamedTuple):
    """What one type of relocation means."""

    use: Use
    stores_addend: bool = True
    bias: int = 0


class Reach(NamedTuple):
    """The address that an instruction refers to."""

    address: int
    is_slot: bool = False
    """The instruction uses the pointer that is stored there, and not the address itself."""


class Helper(NamedTuple):
    """What the stub helper, to which an unbound lazy pointer leads, passes to dyld."""

    offset: int
    """The offset of the pointer's entry in the lazy bind table."""
    cookie: int
    """An address within the image, which tells dyld which image is calling."""
    binder_slot: int


class InvalidRewrite(Exception):
    """The output's instructions are not a valid rewriting of the object's."""


class Unpaired(Exception):
    """A relocation for half of an address has no other half in the same atom."""


class Code(Protocol):
    @property
    def RELOCATIONS(self) -> Mapping[str, Row]: ...  # noqa: N802

    def free_bits(self, atom: Atom) -> Iterator[tuple[int, int, int]]:
        """The fields that a linker may change, each as an offset, a size and a mask."""

    def reach(self, image: Image, atom: Atom, address: int, reference: Reference) -> Reach:
        """What an ADDRESS, CALL or GOT reference refers to, if its atom lies at `address`."""

    def stub(self, image: Image, address: int) -> Reach | None:
        """Where the stub or thunk at an address jumps. None if there is none."""

    def helper(self, image: Image, address: int) -> Helper | None: ...

    def binder_arguments(self, first: int, second: int) -> tuple[int, int]:
        """The offset and the cookie, from the two words that the helper leaves on the stack."""
