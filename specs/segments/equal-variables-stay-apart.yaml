title: Variables with equal names, bytes and sections each have their own memory
rule: layout.no-overlap
cflags: -fdata-sections
sources:
  part.h: "static int data = 10, zero; static int bump(void) { return ++data + ++zero; }"
  main.c: |
    #include "part.h"
    int other(void);
    int main(void) { return bump() + other(); }
  other.c: |
    #include "part.h"
    int other(void) { return bump(); }
run:
  exit: 24
