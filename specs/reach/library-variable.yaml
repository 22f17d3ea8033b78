title: A relocation reaches a variable that a shared library defines
rule: library.serves-references
arch: [x86_64]
matrix:
  - absolute:
      only: [fixed]
      rule: relocation.copy
      CODE: |
        mov $one+4, %eax; mov (%rax), %eax; digit
        mov $two+4, %rax; mov (%rax), %eax; digit
        movabs $three+4, %rax; mov (%rax), %eax; digit
    relative:
      unless: [shared]
      rule: relocation.copy
      CODE: |
        .section .rodata; 1: .quad two+4-.; 2: .long three+4-.; .text
        mov one+4(%rip), %eax; digit
        lea 1b(%rip), %rax; add (%rax), %rax; mov (%rax), %eax; digit
        lea 2b(%rip), %rcx; movslq (%rcx), %rax; mov (%rax,%rcx), %eax; digit
    pointer:
      CODE: |
        .data; 1: .quad one+4; .byte 0; 2: .quad two-4
        .section .data.rel.ro, "aw"; 3: .quad three; .text
        mov 1b(%rip), %rax; mov (%rax), %eax; digit
        mov 2b(%rip), %rax; mov 8(%rax), %eax; digit
        mov 3b(%rip), %rax; mov 4(%rax), %eax; digit
    got:
      CODE: |
        push one@GOTPCREL(%rip); pop %rax; mov 4(%rax), %eax; digit
        mov two@GOTPCREL(%rip), %r12; mov 4(%r12), %eax; digit
        lea _GLOBAL_OFFSET_TABLE_(%rip), %r15
        movabs $three@GOT, %rax; mov (%rax,%r15), %rax; mov 4(%rax), %eax; digit
  - fixed: {link: {libother.so: -shared other.o, app: main.o use.o libother.so}}
    pie: {link: {libother.so: -shared other.o, app: -pie main.o use.o libother.so}}
    shared:
      link:
        libother.so: -shared other.o
        libuse.so: -shared use.o libother.so
        app: -pie main.o libuse.so libother.so
  - global: {THERE: .globl}
    weak: {only: [relative], THERE: .weak}
    protected: {only: [got], THERE: ".globl, .protected"}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    begin
    CODE
    finish
  other.S: |
    #include "items.h"
    usual variable, THERE
run:
  exit: 27
