title: A call that only generated code makes extracts a member
rule: archive.needed-member
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
sources:
  main.c: |
    volatile unsigned __int128 dividend = 100, divisor = 7;
    int main(void) { return dividend / divisor; }
  divide.c:
    text: "unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { return 42; }"
    cflags: -fno-lto
link:
  libdivide.a: divide.o
  app: main.o libdivide.a
run: {exit: 42}
