title: Relocations in CREL sections are applied like any others
rule: relocation.value
# On Arm, clang 22 writes a branch's addend without the 8 bytes by which the pc is ahead.
arch: [x86_64, i386, aarch64, riscv32, riscv64]
needs_cflags: -Wa,--crel,--allow-experimental-crel
sources:
  main.c: |
    extern int table[];
    int twice(int);
    int *pointers[] = {&table[2], &table[0], 0, &table[1]};
    int main(void) { return twice(*pointers[0]) + *pointers[1] + *pointers[3]; }
  other.c: |
    int table[] = {1, 11, 15};
    int twice(int n) { return 2 * n; }
expect:
  main.o:
    sections: {.crel.data: {type: llvm_crel}}
run:
  exit: 42
