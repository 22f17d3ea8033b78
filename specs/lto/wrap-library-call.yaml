title: The wrapper of a function that only generated code calls is kept
rule: lto.visible
arch: x86_64
lto: clang
needs: --wrap
sources:
  main.c: |
    volatile unsigned __int128 dividend = 100, divisor = 7;
    int main(void) { return dividend / divisor; }
  wrapper.c: "unsigned __int128 __wrap___udivti3(unsigned __int128 a, unsigned __int128 b) { return 42; }"
  divide.c:
    text: "unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { return 1; }"
    cflags: -fno-lto
link:
  libdivide.so: -shared divide.o
  app: --wrap=__udivti3 main.o wrapper.o libdivide.so
run: {exit: 42}
