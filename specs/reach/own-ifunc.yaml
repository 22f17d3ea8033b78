title: A relocation against an IFUNC of its own module reaches what the resolver returns
rule: relocation.ifunc
arch: [x86_64]
matrix:
  - call:
      CODE: |
        call one@PLT; digit
        call *two@GOTPCREL(%rip); digit
        mov three@GOTPCREL(%rip), %rax; call *%rax; digit
    pointer:
      CODE: |
        .data; 1: .quad one, two; .section .data.rel.ro, "aw"; 2: .quad three; .text
        call *1b(%rip); digit
        call *1b+8(%rip); digit
        call *2b(%rip); digit
    address:
      only: [fixed]
      CODE: |
        mov $one, %eax; call *%rax; digit
        lea two(%rip), %rax; call *%rax; digit
        .section .rodata; 1: .quad three; .text; call *1b(%rip); digit
  # A library makes the program dynamic, so that the loader calls the resolvers.
  - fixed: {RESULT: 27, link: {librival.so: -shared rival.o, app: main.o use.o librival.so}}
    pie: {RESULT: 27, link: {app: -pie main.o use.o}}
    shared:
      RESULT: CONTESTED
      link: {libuse.so: -shared use.o, app: -pie main.o rival.o libuse.so}
  - local: {HERE: .local, CONTESTED: 27}
    global: {unless: [fixed], HERE: .globl, CONTESTED: 45}
    hidden: {only: [shared], HERE: ".globl, .hidden", CONTESTED: 27}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    usual indirect, HERE
    begin
    CODE
    finish
  rival.S: |
    #include "items.h"
    rival function, .globl
run:
  exit: RESULT
