title: A relocation reaches a function that a shared library defines
rule: plt.call
arch: [x86_64]
matrix:
  - call:
      CODE: |
        call one@PLT; digit
        call 1f; jmp 2f; 1: jmp two@PLT; 2: digit
        lea _GLOBAL_OFFSET_TABLE_(%rip), %r15
        movabs $three@PLTOFF, %rax; add %r15, %rax; call *%rax; digit
    got-call:
      rule: got.slot
      CODE: |
        call *one@GOTPCREL(%rip); digit
        call 1f; jmp 2f; 1: jmp *two@GOTPCREL(%rip); 2: digit
        .data; 1: .quad three; .text; call *1b(%rip); digit
    address:
      only: [fixed]
      rule: relocation.one-address
      CODE: |
        mov $one, %eax; call *%rax; digit
        mov $two, %rax; call *%rax; digit
        .section .rodata; 1: .quad three; .text; call *1b(%rip); digit
  - fixed: {link: {libother.so: -shared other.o, app: main.o use.o libother.so}}
    pie: {link: {libother.so: -shared other.o, app: -pie main.o use.o libother.so}}
    shared:
      link:
        libother.so: -shared other.o
        libuse.so: -shared use.o libother.so
        app: -pie main.o libuse.so libother.so
  - global: {THERE: "function, .globl"}
    protected: {only: [pie], THERE: "function, .globl, .protected"}
    ifunc: {only: [fixed], THERE: "indirect, .globl"}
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
    usual THERE
run:
  exit: 27
