title: A weak definition in IR is not inlined when an object has a strong one
rule: lto.prevailing
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
sources:
  main.c: |
    __attribute__((weak)) int level(void) { return 1; }
    int main(void) { return level(); }
  strong.c:
    text: "int level(void) { return 42; }"
    cflags: -fno-lto
run: {exit: 42}
