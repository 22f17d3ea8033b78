"""The instructions of a PLT or of relaxed code are decoded without Capstone, and as it would."""

from itertools import product

import pytest

from linkmodel.arch.x86_64.decode import decode, decode_any

USUAL = ["90", "6690", "0f1f4000", "0f1f440000", "f30f1efa"]


@pytest.mark.parametrize("opcode", ["ff25", "68", "e9", "ff35", "ff15", "67e8", *USUAL])
@pytest.mark.parametrize("word", [4, 8])
def test_a_plt_instruction(word, opcode):
    for number in (0, 1, 0x1234, 2**31 - 1, -1, -5, -6, -0x1234, -(2**31)):
        code = bytes.fromhex(opcode) + number.to_bytes(4, "little", signed=True)
        for text in (code, code + b"\x90" * 9, code[:-1]):
            assert decode(word, text) == decode_any(word, text)


def test_a_load_of_an_address():
    for start in product((0x48, 0x49, 0x4C), (0x8B, 0xC7), range(256)):
        for number in (0x1234, -0x1234):
            code = bytes(start) + number.to_bytes(4, "little", signed=True)
            assert decode(8, code) == decode_any(8, code)
