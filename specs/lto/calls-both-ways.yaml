title: IR and ordinary code call each other
rule: lto.visible
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
    thin: {lto: clang-thin}
sources:
  main.c: "int plain(void); int main(void) { return plain(); }"
  plain.c:
    text: "int called_back(void); int plain(void) { return called_back() + 2; }"
    cflags: -fno-lto
  back.c: "int called_back(void) { return 40; }"
run: {exit: 42}
