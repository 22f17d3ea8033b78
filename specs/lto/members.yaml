title: Only the members that are needed are given to the compiler
rule: archive.needed-member
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
    thin: {lto: clang-thin}
sources:
  main.c: |
    extern int spare __attribute__((weak));
    int needed(void);
    int main(void) { return &spare ? 1 : needed(); }
  needed.c: "int plain(void); int needed(void) { return plain() + 2; }"
  plain.c:
    text: "int plain(void) { return 40; }"
    cflags: -fno-lto
  spare.c: "int spare = 1;"
link:
  libmixed.a: spare.o plain.o needed.o
  app: main.o libmixed.a
run: {exit: 42}
