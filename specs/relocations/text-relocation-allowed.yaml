title: Under -z notext the loader patches an address in code, and the module says so
rule: relocation.text-is-marked
cflags: -Wa,--noexecstack
matrix:
  - pie: {OUT: app, link: {app: -pie -z notext main.o get.o}}
    shared: {OUT: libget.so, link: {libget.so: -shared -z notext get.o, app: -pie main.o libget.so}}
sources:
  main.c: "int get(void); int main(void) { return get(); }"
  get.S: |
    #include "linkspec-cpu.h"
    .globl get, level
    .type get, %function
    get: patched_address level
      fetch 0
      ret
    .data
    .balign 4
    level: .long 42
expect:
  OUT:
    dynamic: {textrel: present}
run:
  exit: 42
