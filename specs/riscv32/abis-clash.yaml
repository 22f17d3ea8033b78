title: Objects for different 32-bit calling conventions do not link
rule: link.input-is-valid
arch: [riscv32]
matrix:
  - single-float: {OTHER_ABI: -march=rv32imafc -mabi=ilp32f}
    double-float: {OTHER_ABI: -march=rv32imafdc -mabi=ilp32d}
    embedded: {OTHER_ABI: -march=rv32ec -mabi=ilp32e}
sources:
  main.c: "int other(void); int main(void) { return other(); }"
  other.c: {cflags: OTHER_ABI, text: "int other(void) { return 42; }"}
expect:
  app:
    error: {kind: bad-input}
