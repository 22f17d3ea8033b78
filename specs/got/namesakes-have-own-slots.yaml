title: Local symbols of two files have a GOT slot each, though they share a name
rule: got.slot
cflags: -Wa,--noexecstack
sources:
  main.c: "int *first(void), *second(void); int main(void) { return 10 * *first() + *second(); }"
  first.S: |
    #include "linkspec-cpu.h"
    .globl first
    .type first, %function
    first: slot_address item
      ret
    .data
    .balign 4
    item: .long 4
  second.S: |
    #include "linkspec-cpu.h"
    .globl second
    .type second, %function
    second: slot_address item
      ret
    .data
    .balign 4
    item: .long 2
link:
  app: -pie main.o first.o second.o
run:
  exit: 42
