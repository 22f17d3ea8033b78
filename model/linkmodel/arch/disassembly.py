"""Instructions as text, by way of Capstone, which is loaded at the first use."""

import re
from functools import cache
from typing import Any, NamedTuple

_LAST_NUMBER = r"(?<!lsl )(?<![\w#])#?-?(?:0x[0-9a-f]+|\d+)\b(?!, #)"


class Syntax(NamedTuple):
    architecture: str
    modes: tuple[str, ...]
    """The architecture and the modes go by Capstone's names, without `CS_ARCH_` and `CS_MODE_`."""
    addresses: tuple[tuple[str, str], ...] = ((_LAST_NUMBER, ""),)
    """Regular expressions for the operand that holds an address. The first that matches is
    replaced by the text that goes with it, followed by the symbol's name."""

    def disassemble(self, code: bytes, address: int, name: str | None) -> str:
        lines = []
        for _, _, mnemonic, operands in disassembler(self).disasm_lite(code, address):
            if name is not None and mnemonic != "nop":
                for pattern, kept in self.addresses:
                    if found := re.search(pattern, operands):
                        operands = operands[: found.start()] + kept + name + operands[found.end() :]
                        break
            lines.append(f"{mnemonic} {operands}".strip())
        return "; ".join(lines)


@cache
def disassembler(syntax: Syntax, detail: bool = False) -> Any:
    import capstone

    mode = sum(getattr(capstone, f"CS_MODE_{name}") for name in syntax.modes)
    made = capstone.Cs(getattr(capstone, f"CS_ARCH_{syntax.architecture}"), mode)
    made.detail = detail
    made.skipdata = not detail
    return made
