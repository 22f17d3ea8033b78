title: The number that a field holds is its addend, however the link is made
rule: relocation.value
arch: [i386]
cflags: -Wa,--noexecstack
matrix:
  - fixed: {link: {app: main.o first.o use.o table.o}}
    pie: {link: {app: -pie main.o first.o use.o table.o}}
    shared: {link: {libuse.so: -shared first.o use.o table.o, app: -pie main.o libuse.so}}
    after-partial-link:
      rule: partial.keeps-meaning
      link: {both.o: -r first.o use.o table.o, app: main.o both.o}
  - global: {PLACE: table+8}
    before-its-symbol: {PLACE: table_end-4}
    section-symbol: {PLACE: own+4}
    merged-string: {PLACE: .Ltext+2}
sources:
  main.c: "int sum(void); int main(void) { return sum(); }"
  first.s: |
    .data; .long 1, 1, 1
    .section .rodata.str1.1, "aMS", @progbits, 1; .string "other"; .string "ab\025"
  use.S: |
    #include "linkspec-cpu.h"
    .section .rodata.str1.1, "aMS", @progbits, 1
    .string "x"
    .Ltext: .string "ab\025"
    .data
    own: .long 1, 21
    stored: .long PLACE
    .text
    .globl sum
    .type sum, @function
    sum: find_got %ecx
      mov stored@GOTOFF(%ecx), %edx
      movzbl (%edx), %eax
      add %eax, %eax
      ret
  table.s: |
    .data
    .globl table, table_end
    table: .long 1, 2, 21
    table_end: .long 3
run:
  exit: 42
