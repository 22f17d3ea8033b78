title: A local-exec access loses its high part only while the variable is within 2 KiB of the thread pointer
rule: relocation.tls
arch: [riscv32, riscv64]
matrix:
  - last-in-reach: {BEFORE: 2044, ALIGNMENT: 4}
    first-out-of-reach: {BEFORE: 2048, ALIGNMENT: 4}
    zeros-aligned-to-a-line: {BEFORE: 4, ALIGNMENT: 64}
    # The block must start at a multiple of this, though its first section asks for less.
    zeros-aligned-above-a-page: {BEFORE: 4, ALIGNMENT: 16384}
cflags: -O1
sources:
  main.c: |
    __thread struct { char before[BEFORE]; int value; } block = {{1}, 40};
    __thread char wide[8] __attribute__((aligned(ALIGNMENT)));
    int main(void) {
      char *volatile at = wide;
      return (long)at % ALIGNMENT ? 1 : block.before[0] + block.value++ + 1;
    }
link:
  app: -pie main.o
run:
  exit: 42
