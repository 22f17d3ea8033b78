title: Code is aligned after the calls before it have shrunk, and the padding that is left does nothing
rule: layout.alignment
arch: [riscv32, riscv64]
cflags: -Wa,--noexecstack COMPRESSION
matrix:
  - compressed: {}
    uncompressed: {arch: riscv64, COMPRESSION: -march=rv64g}
    uncompressed-rv32: {arch: riscv32, COMPRESSION: -march=rv32im}
  - relaxed: {link: {app: main.o runs.o}}
    no-relax: {needs: [--no-relax], link: {app: --no-relax main.o runs.o}}
    after-partial-link: {rule: partial.keeps-meaning, link: {both.o: -r main.o runs.o, app: both.o}}
sources:
  main.c: |
    int runs(void);
    extern char at8[], at64[], at16[];
    int main(void) {
      volatile long a = (long)at8, b = (long)at64, c = (long)at16;
      return a % 8 || b % 64 || c % 16 ? 1 : runs();
    }
  runs.s: |
    .globl runs, at8, at64, at16
    runs: mv t2, ra
      li a0, 0
      call step
      .balign 8
    at8: call step; call step
      .balign 64
    at64: call step; call step
      .balign 16
    at16: mv ra, t2
      tail step
    step: addi a0, a0, 7
      ret
run:
  exit: 42
