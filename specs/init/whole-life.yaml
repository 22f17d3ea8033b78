title: The preinit array runs first, then a library's and the program's constructors, and destructors in reverse
rule: load.init-order
runtime: libc
matrix:
  - arrays: {run: {exit: 0, stdout: "pre lib_up up down lib_down "}}
    # On RISC-V, glibc calls neither DT_INIT nor DT_FINI.
    named-functions: {NAMED: -init first -fini last, arch: [x86_64, i386, arm, aarch64]}
sources:
  say.h: |
    #include <unistd.h>
    #define SAY(name) void name(void) { write(1, #name " ", sizeof #name); }
  lib.c: |
    #include "say.h"
    SAY(first) SAY(last)
    __attribute__((constructor)) static SAY(lib_up)
    __attribute__((destructor)) static SAY(lib_down)
  main.c: |
    #include "say.h"
    static SAY(pre)
    __attribute__((used, section(".preinit_array"))) static void (*entry)(void) = pre;
    __attribute__((constructor)) static SAY(up)
    __attribute__((destructor)) static SAY(down)
    int main(void) { return 0; }
link:
  liblife.so: -shared NAMED lib.o
  app: -pie main.o liblife.so
run:
  exit: 0
  stdout: "pre first lib_up up down lib_down last "
