title: A use of an undefined name that LTO removes is no error
rule: link.sound-link-succeeds
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    thin: {lto: clang-thin}
sources:
  main.c: |
    int missing(void);
    int unused(void) { return missing(); }
    int main(void) { return 42; }
run: {exit: 42}
