title: A reference into a mergeable section reads the same bytes afterwards
rule: layout.merged
cflags: -Wa,--noexecstack
matrix:
  - middle-of-string:
      SECTION: '.rodata.str1.1, "aMS", %progbits, 1'
      FIRST: '.string "ab*cd"; .string "x"'
      SECOND: '.string "x"; .string "y"; item: .string "ab*cd"'
      PLACE: item+2
    before-its-label:
      SECTION: '.rodata.str1.1, "aMS", %progbits, 1'
      FIRST: '.string "other"; .string "b"'
      SECOND: '.string "other"; .ascii "*"; item: .string "b"'
      PLACE: item-1
    wide-string:
      SECTION: '.rodata.str4.4, "aMS", %progbits, 4; .balign 4'
      FIRST: ".long 1, 7, 0"
      SECOND: "item: .long 1, 42, 0"
      PLACE: item+4
    constant:
      SECTION: '.rodata.cst16, "aM", %progbits, 16; .balign 16'
      FIRST: ".quad 0, 7, 0, 42"
      SECOND: ".quad 0, 7; item: .quad 0, 42"
      PLACE: item+8
    unmarked:
      SECTION: '.rodata, "a"'
      FIRST: '.string "a"'
      SECOND: 'item: .string "a"; .string "*"'
      PLACE: item+2
sources:
  first.s: |
    .section SECTION
    FIRST
  use.S: |
    #include "linkspec-cpu.h"
    .section SECTION
    SECOND
    .data
    .balign 8
    .globl stored, direct
    .type direct, %function
    stored: .dc.a PLACE
    .text
    direct: load_byte PLACE
      ret
  main.c: "extern char *stored; int direct(void); int main(void) { return direct() + *stored; }"
link:
  app: -O2 first.o use.o main.o
run:
  exit: 84
