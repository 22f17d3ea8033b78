title: The later, strong one of two definitions in IR prevails
rule: lto.prevailing
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    thin: {lto: clang-thin}
sources:
  main.c: |
    __attribute__((weak)) int level(void) { return 1; }
    int main(void) { return level(); }
  strong.c: "int level(void) { return 42; }"
run: {exit: 42}
