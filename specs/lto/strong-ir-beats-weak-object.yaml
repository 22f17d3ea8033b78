title: An object's use of its own weak definition reaches a strong one in IR
rule: lto.visible
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
sources:
  main.c:
    text: |
      __attribute__((weak)) int level(void) { return 1; }
      int main(void) { return level(); }
    cflags: -fno-lto
  strong.c: "int level(void) { return 42; }"
link:
  app: strong.o main.o
run: {exit: 42}
