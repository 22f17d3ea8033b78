title: Objects that agree on a 32-bit calling convention link, and the output says which it has
rule: object.header
arch: [riscv32]
runtime: none
cflags: -O1 OWN_ABI
matrix:
  - single-float: {OWN_ABI: -march=rv32imafc -mabi=ilp32f}
    embedded: {OWN_ABI: -march=rv32ec -mabi=ilp32e}
sources:
  main.c: |
    extern int value;
    int twice(int);
    void _start(void) { for (;;) value = twice(value); }
  other.c: "int value = 21; int twice(int n) { return 2 * n; }"
expect:
  app:
    header: {type: exec, machine: riscv32}
    resolves: {twice: other.o}
