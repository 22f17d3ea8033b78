title: A field that cannot be right at every load address is refused
rule: relocation.needs-pic
arch: [x86_64]
matrix:
  - unsigned: {unless: [absolute], CODE: "mov $one, %eax"}
    signed: {only: [hidden], CODE: "mov $one, %rax"}
    unsigned-data: {only: [hidden], CODE: ".data; .long one; .text"}
    relative: {only: [shared], unless: [hidden, absolute], CODE: "mov one(%rip), %eax"}
    distance:
      only: [absolute]
      rule: relocation.absolute-stays
      CODE: "lea one(%rip), %rax"
  - pie: {KIND: -pie -e reach}
    shared: {KIND: -shared}
  - global: {THERE: "usual variable, .globl"}
    hidden: {THERE: "usual variable, .globl, .hidden"}
    library:
      THERE: "usual variable, .globl"
      link: {libother.so: -shared other.o, out: KIND use.o libother.so}
    absolute: {THERE: ".globl one; .hidden one; one = 0x1230"}
runtime: none
sources:
  items.h: {file: items.h}
  use.S: |
    #include "items.h"
    begin
    CODE
    finish
  other.S: |
    #include "items.h"
    THERE
link:
  out: KIND use.o other.o
expect:
  out:
    error: {kind: needs-pic}
