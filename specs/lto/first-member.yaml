title: The constructor of a member that is not needed does not run
rule: archive.needed-member
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
sources:
  main.c: |
    extern void (*__init_array_start[])(void), (*__init_array_end[])(void);
    int needed(void);
    int main(void) { return (long)__init_array_end - (long)__init_array_start ? 1 : needed(); }
  spare.c: "volatile int spare; __attribute__((constructor)) static void set(void) { spare = 1; }"
  needed.c: "int needed(void) { return 42; }"
link:
  libparts.a: spare.o needed.o
  app: main.o -L. -lparts
run: {exit: 42}
