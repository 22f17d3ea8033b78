title: A program may not give a library's protected symbol a second address
rule: visibility.protected
matrix:
  - variable: {THERE: variable}
    function: {unless: [relative], THERE: function}
  - absolute: {arch: x86_64, CODE: "mov $one, %eax"}
    relative: {arch: x86_64, CODE: "mov one(%rip), %eax", KIND: -pie}
    i386-absolute: {arch: i386, CODE: "mov $one, %eax", KIND: -z text}
    distance: {arch: [aarch64, riscv32, riscv64], CODE: near_address one}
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
    usual THERE, .globl, .protected
link:
  libother.so: -shared other.o
  app: KIND main.o use.o libother.so
expect:
  app:
    error: {kind: protected, symbol: one}
