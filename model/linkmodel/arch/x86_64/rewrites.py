"""x86-64's relaxations: the linker replaces general code with cheaper code of the same length.

A compiler sees one file, so it must allow for a symbol that lies in another module. The linker
sees the whole module. If `x` turns out to be in it, a load of its address from the GOT can become
`lea x(%rip)`, which reads no memory. `bypass_got` does that.

The greatest gain is for thread-local variables. Each thread has its own copy of each module's
block of those. There are four ways to find a variable, from the most general to the fastest:

- General dynamic works for any variable. Two GOT slots name the module and the offset in its
  block, and `__tls_get_addr` turns them into an address.
- Local dynamic is for variables of the same module. One such call finds the block, and the code
  adds each variable's offset, which is a constant.
- Initial exec is for modules that are loaded at start-up. Their blocks lie at fixed distances from
  the thread pointer, `%fs:0`, and the loader puts the variable's distance in a GOT slot.
- Local exec is for the program's own variables. Its block lies right below the thread pointer, so
  the linker knows the distance.

Code that is compiled with -fPIC uses the first two. When it is linked into a program, the linker
relaxes general dynamic to local exec if the program defines the variable, or else to initial exec:

    general dynamic              local exec                  initial exec
    lea  x@tlsgd(%rip), %rdi     mov %fs:0, %rax             mov %fs:0, %rax
    call __tls_get_addr          lea x@tpoff(%rax), %rax     add x@gottpoff(%rip), %rax

No other code may move, so the compiler pads its sequence with idle prefixes to the 16 bytes that
the replacements need. A TLS descriptor is a newer form of general dynamic, in which the GOT also
holds the function to call. It is relaxed in the same two ways.

The rows below are in the notation of `arch/byte_patterns.py`.
"""

from collections.abc import Iterable, Iterator
from itertools import product

from linkmodel.arch.byte_patterns import Row, rewriter
from linkmodel.arch.conventions import Rewrite
from linkmodel.arch.x86_64 import ARCH, PADDED_CALL, R
from linkmodel.formats.elf.records import Relocation

_RIP_OPERANDS = [f"{register << 3 | 5:02x}" for register in range(8)]
_REX2, _MOV, _LEA, _MOV_IMMEDIATE = 0xD5, 0x8B, 0x8D, 0xC7


def _with_rex2(code: bytes, old: Relocation, opcode: int, new: int, kind: R) -> Rewrite | None:
    """Changes the opcode of an instruction that has REX2, APX's prefix for registers 16 to 31."""
    start = old.offset - 4
    if start < 0 or old.addend != -4:
        return None
    prefix, payload, found, modrm = code[start : old.offset]
    if prefix != _REX2 or payload & 0x80 or found != opcode or modrm & 0xC7 != 5:
        return None
    addend = old.addend
    if new == _MOV_IMMEDIATE:  # The register moves to the other field, and so do its high bits.
        payload, modrm, addend = payload & 8 | (payload & 0x44) >> 2, 0xC0 | modrm >> 3 & 7, 0
    relocation = old._replace(type=kind, addend=addend)
    return Rewrite(start, bytes((_REX2, payload, new, modrm, 0, 0, 0, 0)), (relocation,))


_bypass_got = rewriter(
    ARCH,
    Row(R.GOTPCRELX, "ff 15 @", R.PC32, "67 e8 @"),  # call *slot -> call f
    Row(R.GOTPCRELX, "ff 25 @", R.PC32, "e9 @ 90"),  # jmp *slot -> jmp f
    *(
        Row(kind, f"8b {operand} @", R.PC32, f"8d {operand} @")  # mov slot, %reg -> lea x, %reg
        for kind in (R.GOTPCRELX, R.REX_GOTPCRELX)
        for operand in _RIP_OPERANDS
    ),
)


def bypass_got(code: bytes, relocation: Relocation) -> Rewrite | None:
    """The padded call of a TLS sequence stays. Relaxed, it would be a 16-bit call to AMD's CPUs."""
    if relocation.type == R.CODE_4_GOTPCRELX:
        return _with_rex2(code, relocation, _MOV, _LEA, R.PC32)
    is_padded = code.endswith(PADDED_CALL, 0, relocation.offset)
    return None if is_padded else _bypass_got(code, relocation)


# lea x@tlsgd(%rip), %rdi, then a call to __tls_get_addr. The variable's address ends in %rax.
_GENERAL_DYNAMIC_BY_PLT = "66 48 8d 3d @ 66 66 48 e8 .. .. .. .."
_GENERAL_DYNAMIC_BY_GOT = "66 48 8d 3d @ 66 48 ff 15 .. .. .. .."
# The same with x@tlsld, which gives the address of the module's whole block.
LOCAL_DYNAMIC_BY_PLT = "48 8d 3d @ e8 .. .. .. .."
LOCAL_DYNAMIC_BY_GOT = "48 8d 3d @ ff 15 .. .. .. .."
# Either, in the large code model: movabs $__tls_get_addr@pltoff, %rax; add %reg, %rax; call *%rax
_LARGE = "48 8d 3d @ 48 b8 .. .. .. .. .. .. .. .. .. 01 .. ff d0"

_THREAD_POINTER = "64 48 8b 04 25 00 00 00 00"  # mov %fs:0, %rax
_LOCAL_EXEC = f"{_THREAD_POINTER} 48 8d 80 @"  # lea x@tpoff(%rax), %rax
_INITIAL_EXEC = f"{_THREAD_POINTER} 48 03 05 @"  # add x@gottpoff(%rip), %rax
_SHORT_LOCAL_EXEC = "31 c0 64 48 8b 00 48 05 @"  # xor %eax, %eax; mov %fs:(%rax), %rax; add $, %rax
_NOP6 = "66 0f 1f 44 00 00"

# A descriptor is `lea x@tlsdesc(%rip), %rax`, and later `call *(%rax)`, which leaves the offset
# from the thread pointer in %rax. Once the `lea` is relaxed to give that, the call becomes a no-op.
DESCRIPTOR_CALL = Row(R.TLSDESC_CALL, "ff 10", R.NONE, "66 90")
_REX_PREFIXES = (0x48, 0x4C)


def descriptor_to_local_exec(prefixes: Iterable[int]) -> Iterator[Row]:
    """`lea x@tlsdesc(%rip), %reg` becomes `mov $x@tpoff, %reg`, for each of these REX prefixes."""
    for rex, (register, operand) in product(prefixes, enumerate(_RIP_OPERANDS)):
        new_rex = rex & 0x48 | rex >> 2 & 1  # The register's top bit moves from REX.R to REX.B.
        old, new = f"{rex:x} 8d {operand} @", f"{new_rex:x} c7 c{register} @"
        yield Row(R.GOTPC32_TLSDESC, old, R.TPOFF32, new)


def descriptor_to_initial_exec(prefixes: Iterable[int]) -> Iterator[Row]:
    """`lea x@tlsdesc(%rip), %reg` becomes `mov x@gottpoff(%rip), %reg`."""
    for rex, operand in product(prefixes, _RIP_OPERANDS):
        old, new = f"{rex:x} 8d {operand} @", f"{rex:x} 8b {operand} @"
        yield Row(R.GOTPC32_TLSDESC, old, R.GOTTPOFF, new)


_to_local_exec = rewriter(
    ARCH,
    Row(R.TLSGD, _GENERAL_DYNAMIC_BY_PLT, R.TPOFF32, _LOCAL_EXEC),
    Row(R.TLSGD, _GENERAL_DYNAMIC_BY_GOT, R.TPOFF32, _LOCAL_EXEC),
    Row(R.TLSGD, _LARGE, R.TPOFF32, f"{_LOCAL_EXEC} {_NOP6}"),
    Row(R.TLSLD, LOCAL_DYNAMIC_BY_PLT, R.TPOFF32, _SHORT_LOCAL_EXEC),
    Row(R.TLSLD, LOCAL_DYNAMIC_BY_GOT, R.TPOFF32, f"{_SHORT_LOCAL_EXEC} 90"),
    Row(R.TLSLD, _LARGE, R.TPOFF32, f"{_LOCAL_EXEC} {_NOP6}"),
    *descriptor_to_local_exec(_REX_PREFIXES),
    DESCRIPTOR_CALL,
)

_to_initial_exec = rewriter(
    ARCH,
    Row(R.TLSGD, _GENERAL_DYNAMIC_BY_PLT, R.GOTTPOFF, _INITIAL_EXEC),
    Row(R.TLSGD, _GENERAL_DYNAMIC_BY_GOT, R.GOTTPOFF, _INITIAL_EXEC),
    Row(R.TLSGD, _LARGE, R.GOTTPOFF, f"{_INITIAL_EXEC} {_NOP6}"),
    *descriptor_to_initial_exec(_REX_PREFIXES),
    DESCRIPTOR_CALL,
)


def to_local_exec(code: bytes, relocation: Relocation) -> Rewrite | None:
    if relocation.type == R.CODE_4_GOTPC32_TLSDESC:
        return _with_rex2(code, relocation, _LEA, _MOV_IMMEDIATE, R.TPOFF32)
    return _to_local_exec(code, relocation)


def to_initial_exec(code: bytes, relocation: Relocation) -> Rewrite | None:
    if relocation.type == R.CODE_4_GOTPC32_TLSDESC:
        return _with_rex2(code, relocation, _LEA, _MOV, R.CODE_4_GOTTPOFF)
    return _to_initial_exec(code, relocation)
