title: Relocations in CREL sections are applied like any others
rule: relocation.value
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
