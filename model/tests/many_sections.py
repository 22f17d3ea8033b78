"""An object with more sections than the 16-bit fields of ELF can count."""

from linkmodel.formats.elf.abi import SHN

COUNT = 65_600
RESERVED = (SHN.LORESERVE, SHN.X86_64_LCOMMON, SHN.ABS, SHN.COMMON, SHN.XINDEX, SHN.XINDEX + 1)


def source():
    """Section `.data.N` holds N. The last ones have a symbol each, and main adds them up."""
    named = range(SHN.LORESERVE - 50, COUNT)
    lines = [".text", ".globl main", "main: xor %eax, %eax"]
    lines += [f"add v{n}, %eax" for n in named]
    lines += [f"cmp ${sum(named)}, %eax", "setne %al", "ret"]
    for n in range(COUNT):
        lines.append(f'.section .data.{n},"aw"')
        if n in named:
            lines.append(f".globl v{n}; v{n}:" if n % 2 else f"v{n}:")
        lines.append(f".long {n}")
    return "\n".join([*lines, ".globl fixed; fixed = 7", ".comm tentative, 4", ""])
