"""The fields of RISC-V's instructions that relocations fill, by the names of their formats."""

from linkmodel.arch.immediate import Bits, Immediate


def _distance(width: int, sign_at: int, *runs: tuple[int, int, int]) -> Immediate:
    sign = Bits(width - 1, 1, sign_at, is_signed=True)
    return Immediate((*(Bits(*run) for run in runs), sign), width, align=2)


_HIGH = Bits(12, 20, 12, rounding=0x800, is_signed=True)
_LOW = Bits(0, 12, 20, is_signed=True)

U_TYPE = Immediate((_HIGH,), 32, is_part=True)
I_TYPE = Immediate((_LOW,), 12, is_part=True)
S_TYPE = Immediate((Bits(0, 5, 7), Bits(5, 7, 25, is_signed=True)), 12, is_part=True)
U_AND_I_TYPE = Immediate((_HIGH, _LOW._replace(at=32 + _LOW.at)), 32)
B_TYPE = _distance(13, 31, (1, 4, 8), (5, 6, 25), (11, 1, 7))
J_TYPE = _distance(21, 31, (1, 10, 21), (11, 1, 20), (12, 8, 12))
CB_TYPE = _distance(9, 12, (1, 2, 3), (3, 2, 10), (5, 1, 2), (6, 2, 5))
CJ_TYPE = _distance(
    12, 12, (1, 3, 3), (4, 1, 11), (5, 1, 2), (6, 1, 7), (7, 1, 6), (8, 2, 9), (10, 1, 8)
)
WORD6 = Immediate((Bits(0, 6, 0),), 6, is_part=True)


def uleb128(size: int) -> Immediate:
    """Seven bits a byte. The eighth says whether another byte follows, and stays as it is."""
    return Immediate(tuple(Bits(7 * n, 7, 8 * n) for n in range(size)), 7 * size, is_part=True)
