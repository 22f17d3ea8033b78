title: Sections that describe others are laid out in the order of those
rule: layout.link-order
cflags: -Wa,--noexecstack
sources:
  main.c: |
    extern const char __start_notes[];
    int main(void) { return 10 * __start_notes[0] + __start_notes[1]; }
  parts.s: |
    .section .text.first, "ax", %progbits
    .globl first, second
    first: .ascii "first function.."
    .section .text.second, "ax", %progbits
    second: .ascii "second function."
    .section notes, "ao", %progbits, second, unique, 1
    .globl about_first, about_second
    about_second: .byte 2
    .section notes, "ao", %progbits, first, unique, 2
    about_first: .byte 4
    .data
    .dc.a about_first, about_second
link:
  app: main.o parts.o
run:
  exit: 42
