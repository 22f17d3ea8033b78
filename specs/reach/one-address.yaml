title: However a program takes a symbol's address, it is the one that a library sees
rule: relocation.one-address
arch: [x86_64]
matrix:
  - immediate: {only: [fixed], CODE: "mov $one, %eax"}
    distance: {only: [fixed], CODE: "lea one(%rip), %rax"}
    constant: {only: [fixed], CODE: ".section .rodata; 1: .quad one; .text; mov 1b(%rip), %rax"}
    pointer: {CODE: ".data; 1: .quad one; .text; mov 1b(%rip), %rax"}
  - fixed: {}
    pie: {KIND: -pie}
  - variable: {unless: [constant], THERE: "usual variable, .globl"}
    function: {THERE: "usual function, .globl"}
    ifunc: {only: [immediate, pointer], THERE: "usual indirect, .globl"}
sources:
  items.h: {file: items.h}
  main.S: |
    #include "items.h"
    .globl main
    .text
    main: push %rbx
      CODE
      mov %rax, %rbx
      call seen_by_library@PLT
      cmp %rax, %rbx; mov $1, %eax; jne 2f
      cmp one@GOTPCREL(%rip), %rbx; mov $2, %eax; jne 2f
      mov $42, %eax
    2: pop %rbx
      ret
  other.S: |
    #include "items.h"
    THERE
    .text
    declare seen_by_library, function, .globl
    seen_by_library: mov one@GOTPCREL(%rip), %rax
      ret
link:
  libother.so: -shared other.o
  app: KIND main.o libother.so
run:
  exit: 42
