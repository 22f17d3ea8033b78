title: Groups that are not COMDAT are all kept, whatever their signatures
rule: layout.contents
cflags: -Wa,--noexecstack
sources:
  main.c: "extern int first, second; int main(void) { return first + second; }"
  one.s: |
    .section .data.part, "awG", %progbits, part
    .balign 4
    .globl first
    first: .long 40
  two.s: |
    .section .data.part, "awG", %progbits, part
    .balign 4
    .globl second
    second: .long 2
run:
  exit: 42
