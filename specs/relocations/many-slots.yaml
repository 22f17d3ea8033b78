title: A GOT and a PLT that cross pages still lead each reference to its own function
rule: got.slot
cflags: -O1 -fno-asynchronous-unwind-tables
sources:
  each.h: |
    #define FIVE(n) ONE(n##0) ONE(n##1) ONE(n##2) ONE(n##3) ONE(n##4)
    #define TWENTY(n) FIVE(n##0) FIVE(n##1) FIVE(n##2) FIVE(n##3)
    #define HUNDRED(n) TWENTY(n##0) TWENTY(n##1) TWENTY(n##2) TWENTY(n##3) TWENTY(n##4)
    #define EACH HUNDRED(1) HUNDRED(2) HUNDRED(3) HUNDRED(4) HUNDRED(5) HUNDRED(6)
  lib.c: |
    #include "each.h"
    #define ONE(n) int f##n(void) { return n; }
    EACH
  main.c: |
    #include "each.h"
    #define ONE(n) int f##n(void); if (f##n() != n) return 1;
    int main(void) { EACH return 42; }
link:
  libmany.so: -shared lib.o
  app: -pie -z now main.o libmany.so
run:
  exit: 42
