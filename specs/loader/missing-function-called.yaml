title: Under lazy binding, the program runs up to the call of a missing function and ends there
rule: load.symbol
runtime: libc
sources:
  full.c: void gone(void) {}
  less.c: void other(void) {}
  main.c: |
    #include <stdio.h>
    void gone(void);
    int main(void) { puts("before"); fflush(stdout); gone(); puts("after"); return 0; }
link:
  libparts.so: -shared full.o
  libless.so: -shared less.o
  app: -pie -z lazy main.o libparts.so
run:
  replace: {libparts.so: libless.so}
  exit: 127
  stdout: |
    before
