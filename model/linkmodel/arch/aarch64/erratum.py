"""The Cortex-A53's errata 843419, which gcc asks every link to work around, and 835769.

The first needs three things: an ADRP in one of the last two words of a page, then a load or a
store, and within two instructions another load or store through the ADRP's register. That last one
may use a wrong address. The linker's test, `_find`, also matches a few harmless sequences, since it
does no harm to mend one. The audit's test, `has_843419`, is exact.
"""

import re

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
    """Whether it loads or stores at an unsigned offset from the register. It can then be moved."""
    return instruction & 0x3B000000 == 0x39000000 and instruction >> 5 & _REGISTER == register


def _find(code: bytes, address: int) -> int | None:
    first = instruction_at(code, 0)
    if address % _PAGE < _EARLIEST or not _is_adrp(first):
        return None
    ends = (at for at in (8, 12) if _is_access_through(instruction_at(code, at), first & _REGISTER))
    return next(ends, None) if _is_access(instruction_at(code, 4)) else None


def _avoid(code: bytes, address: int) -> bytes | None:
    """Replaces the ADRP with an ADR of the same page, if that is within a megabyte."""
    page = address - address % _PAGE + ARCH.relocations[R.ADR_PREL_PG_HI21].decode(code[:4])
    try:
        return relocated(_ADR | code[0] & _REGISTER, R.ADR_PREL_LO21, address, page)
    except OverflowError:
        return None


ERRATUM_843419 = Erratum("--fix-cortex-a53-843419", 16, _PAGE, _EARLIEST, _find, _avoid)


def has_843419(code: bytes) -> bool:
    """Whether code that starts in the last two words of a page is a harmful sequence."""
    first, second, third, fourth = (instruction_at(code.ljust(16), at) for at in range(0, 16, 4))
    register = first & _REGISTER
    if not (_is_adrp(first) and _leaves_alone(second, register)):
        return False
    if _is_access_through(third, register):
        return True
    is_branch = third & 0x1C000000 == 0x14000000 and third & 0xFF000000 != 0xD5000000
    is_store = third & 0x3AC00000 == 0x38000000
    is_passed = not is_branch and (is_store or third & _REGISTER != register)
    return is_passed and _is_access_through(fourth, register)


def _leaves_alone(access: int, register: int) -> bool:
    """Whether it is one of the erratum's loads and stores, and does not write the register."""
    is_data, is_base = access & _REGISTER == register, access >> 5 & _REGISTER == register
    if access & 0x3A000000 == 0x38000000:  # Of one register.
        is_atomic = access & 0x01200000 == 0x00200000 and access >> 10 & 3 != 2
        writes_back = access & 0x01200400 == 0x00000400
        return not (is_atomic or (is_data and access >> 22 & 3) or (is_base and writes_back))
    if access & 0x3F000000 == 0x08000000 or access & 0x3B000000 == 0x18000000:
        return not is_data  # An exclusive access, or the load of a literal.
    is_store_pair = access & 0x3A400000 == 0x28000000
    is_st1 = access & 0xBF600000 == 0x0C000000 and access >> 12 & 15 in (2, 6, 7, 10)
    is_st1 |= access & 0xBF602000 == 0x0D000000 and access >> 14 & 3 != 3
    return (is_store_pair or is_st1) and not (is_base and access >> 23 & 1)


def find_835769(code: bytes) -> list[int]:
    """Erratum 835769: the offsets of the accesses to memory that a 64-bit multiply-accumulate
    follows at once, without using what was loaded. Its result may be wrong."""
    found = []
    for match in re.finditer(b"\x9b", code[7::4]):
        at = 4 * match.start()
        access, product = instruction_at(code, at), instruction_at(code, at + 4)
        addend, *factors = (product >> shift & _REGISTER for shift in (10, 5, 16))
        is_pair, is_vector = access & 0x3A000000 == 0x28000000, access >> 26 & 1
        is_single = access & 0x3A000000 == 0x38000000 and access & 0x3B200C00 != 0x38200000
        is_load = access >> 22 & (1 if is_pair else 3) and not is_vector
        loaded = {access & _REGISTER, access >> (10 if is_pair else 0) & _REGISTER}
        accumulates = product >> 21 & 7 in (0, 1, 5) and addend != _REGISTER
        if accumulates and (is_pair or is_single) and not (is_load and loaded & {addend, *factors}):
            found.append(at)
    return found
