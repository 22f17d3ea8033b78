title: A library keeps what its version script exports, and nothing else
rule: lto.visible
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    thin: {lto: clang-thin}
sources:
  lib.c: "int inner(void) { return 40; } int outer(void) { return inner() + 2; }"
  main.c: "int outer(void); int main(void) { return outer(); }"
  api.map: "V1 { global: outer; local: *; };"
link:
  libapi.so: -shared --version-script=api.map lib.o
  app: main.o libapi.so
expect:
  libapi.so:
    exports: {outer: true, inner: false}
run: {exit: 42}
