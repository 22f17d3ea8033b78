title: However a program takes a symbol's address, it is the one that a library sees
rule: relocation.one-address
matrix:
  - immediate: {arch: x86_64, only: [fixed], CODE: "mov $one, %eax"}
    distance: {arch: [x86_64, arm, aarch64, riscv32, riscv64], only: [fixed], CODE: near_address one}
    constant: {only: [fixed], CODE: ".section .rodata; .balign 8; 1: .dc.a one; .text; load_pointer 1b"}
    pointer: {CODE: ".data; .balign 8; 1: .dc.a one; .text; load_pointer 1b"}
    i386-immediate: {arch: i386, only: [fixed], CODE: "mov $one, %eax"}
    riscv64-immediate: {arch: [riscv32, riscv64], only: [fixed], CODE: "lui a0, %hi(one); addi a0, a0, %lo(one)"}
  - fixed: {}
    pie: {KIND: -pie}
  - variable: {unless: [constant], THERE: "usual variable, .globl"}
    function: {THERE: "usual function, .globl"}
    ifunc: {only: [immediate, pointer, i386-immediate], THERE: "usual indirect, .globl"}
sources:
  items.h: {file: items.h}
  main.c: |
    void *taken(void), *from_slot(void), *seen_by_library(void);
    int main(void) { return taken() != seen_by_library() ? 1 : taken() != from_slot() ? 2 : 42; }
  use.S: |
    #include "items.h"
    .globl taken, from_slot
    .type taken, %function
    .type from_slot, %function
    .text
    taken: CODE
      ret
    from_slot: slot_address one
      ret
  other.S: |
    #include "items.h"
    THERE
    .text
    declare seen_by_library, function, .globl
    seen_by_library: slot_address one
      ret
link:
  libother.so: -shared other.o
  app: KIND main.o use.o libother.so
run:
  exit: 42
