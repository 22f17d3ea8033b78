title: A weak definition in IR keeps its lead over a later object's
rule: lto.prevailing
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
sources:
  main.c:
    text: "int level(void); int main(void) { return level(); }"
    cflags: -fno-lto
  first.c: "__attribute__((weak)) int level(void) { return 42; }"
  second.c:
    text: "__attribute__((weak)) int level(void) { return 41; }"
    cflags: -fno-lto
when:
  - dialect: {weak-vs-weak: first}
    run: {exit: 42}
