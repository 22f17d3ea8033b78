title: Code that was assembled without relaxation stays aligned through -r and a link that relaxes
rule: partial.keeps-meaning
arch: [riscv32, riscv64]
cflags: -Wa,--noexecstack
sources:
  main.c: |
    int vector(void);
    int main(void) { volatile long address = (long)vector; return address % 16 ? 1 : vector(); }
  vector.s: |
    .option norelax  # So the assembler writes no R_RISCV_ALIGN.
    .balign 16
    .globl vector
    vector: li a0, 42
      ret
link:
  both.o: -r main.o vector.o
  app: both.o
run:
  exit: 42
