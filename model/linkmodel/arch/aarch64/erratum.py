"""The Cortex-A53's erratum 843419, which gcc asks every link to work round.

An ADRP in one of the last two words of a page, then a load or a store, and within two instructions
another that goes through the ADRP's register: that last one may use a wrong address. The test here
takes in a few harmless sequences too, since mending one does no harm.
"""

from linkmodel.arch.aarch64 import ARCH, R
from linkmodel.arch.aarch64.assemble import instruction_at, relocated
from linkmodel.arch.conventions import Erratum

_PAGE = 0x1000
_EARLIEST = _PAGE - 8
_REGISTER = 0x1F
_ADR = 0x10000000


def _is_adrp(instruction: int) -> bool:
    return instruction & 0x9F000000 == 0x90000000


def _is_access(instruction: int) -> bool:
    return instruction & 0x0A000000 == 0x08000000


def _is_access_through(instruction: int, register: int) -> bool:
    """With an unsigned offset. It does the same at any address, so it can be moved."""
    return instruction & 0x3B000000 == 0x39000000 and instruction >> 5 & _REGISTER == register


def _find(code: bytes, address: int) -> int | None:
    first = instruction_at(code, 0)
    if address % _PAGE < _EARLIEST or not _is_adrp(first):
        return None
    ends = (at for at in (8, 12) if _is_access_through(instruction_at(code, at), first & _REGISTER))
    return next(ends, None) if _is_access(instruction_at(code, 4)) else None


def _avoid(code: bytes, address: int) -> bytes | None:
    """ADR gives the same page, if that is within a megabyte."""
    page = address - address % _PAGE + ARCH.relocations[R.ADR_PREL_PG_HI21].decode(code[:4])
    try:
        return relocated(_ADR | code[0] & _REGISTER, R.ADR_PREL_LO21, address, page)
    except OverflowError:
        return None


ERRATUM_843419 = Erratum("--fix-cortex-a53-843419", 16, _PAGE, _EARLIEST, _find, _avoid)
