# The code from which `linkspec fuzz` builds links. See linkspec/generate/snippets.py.

like: riscv64
replacing: {ld: lw, sd: sw, .quad: .long, .8byte: .4byte}
assembler_options: [--traditional-format, -march=rv32imac, -mabi=ilp32]
# The loader keeps each module's block in a vector at -8(tp). Offsets count from 0x800 into a block.
tls_get_addr: lw a1,(a0); lw a2,4(a0); lw a0,-8(tp); slli a1,a1,3; add a0,a0,a1; lw a0,(a0);
  add a0,a0,a2; li a1,0x800; add a0,a0,a1; ret
# Every number is in reach, as addresses wrap round.
numbers: [1, 0, 0x7ff, 0x800, 0xfff, 0x1f7ff, 0x1f800, 0x7ffff7ff, 0x7ffff800, 0x80000000,
  0xfffdf7ff, 0xfffdf800, -1, -0x800, -0x801]
