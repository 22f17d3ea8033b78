"""The names of the CPUs that ELF files are for, whether the model knows them or not."""

MACHINE_NAMES = {
    2: "SPARC",
    3: "x86",
    4: "m68k",
    6: "Intel MCU",
    8: "MIPS",
    15: "PA-RISC",
    18: "SPARC",
    20: "PowerPC",
    21: "PowerPC",
    22: "s390",
    40: "Arm",
    42: "SuperH",
    43: "SPARC",
    50: "IA-64",
    62: "x86-64",
    83: "AVR",
    92: "OpenRISC",
    94: "Xtensa",
    105: "MSP430",
    164: "Hexagon",
    183: "AArch64",
    189: "MicroBlaze",
    195: "ARC",
    224: "AMDGPU",
    243: "RISC-V",
    247: "BPF",
    252: "C-SKY",
    258: "LoongArch",
    0x9026: "Alpha",
}
"""By e_machine."""

IDENTITY_SIZE = 20
"""An ELF header's bytes up to the end of e_machine, which lies in one place in both classes."""

_SIZES, _ORDERS = {1: 32, 2: 64}, {1: "little", 2: "big"}
_ABI_NAMES = {"32-bit little-endian x86-64": " (x32)", "32-bit little-endian AArch64": " (ILP32)"}


def cpu_name(start: bytes) -> str:
    """Such as `32-bit big-endian PowerPC`, from a header with a valid class and byte order."""
    bits, order = _SIZES[start[4]], _ORDERS[start[5]]
    number = int.from_bytes(start[18:IDENTITY_SIZE], "big" if order == "big" else "little")
    name = f"{bits}-bit {order}-endian {MACHINE_NAMES.get(number, f'CPU number {number}')}"
    return name + _ABI_NAMES.get(name, "")
