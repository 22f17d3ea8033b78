title: Code that is marked for indirect branch tracking is bound through whatever PLT the linker makes
rule: plt.landing-pads
arch: [x86_64, i386]
matrix:
  - lazy: {BINDING: lazy, VISITS: 1}
    now: {BINDING: now, VISITS: 0}
  - fixed: {}
    pie: {KIND: -pie}
runtime: none
cflags: -fcf-protection=full
sources:
  lib.c: "int first(void) { return 1; } int second(void) { return 20; }"
  start.c: |
    #include "linkspec-cpu.h"
    int first(void), second(void);
    __attribute__((force_align_arg_pointer)) void _start(void) {
      int status = second() + first() + second() + first();
      system_call(SYSTEM_EXIT, status, 0, 0);
    }
link:
  libparts.so: -shared lib.o
  app: KIND -z BINDING start.o libparts.so
run:
  exit: 42
  binds: {first: VISITS, second: VISITS}
