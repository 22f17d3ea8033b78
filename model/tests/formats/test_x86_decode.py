"""The instructions of a PLT are decoded without Capstone, and must mean what it says they do."""

import pytest

from linkmodel.arch.x86_64.decode import decode, decode_any


@pytest.mark.parametrize("opcode", ["ff25", "68", "e9"])
@pytest.mark.parametrize("word", [4, 8])
def test_a_plt_instruction(word, opcode):
    for number in (0, 1, 0x1234, 2**31 - 1, -1, -5, -6, -0x1234, -(2**31)):
        code = bytes.fromhex(opcode) + number.to_bytes(4, "little", signed=True)
        for text in (code, code + b"\x90" * 9, code[:-1]):
            assert decode(word, text) == decode_any(word, text)
