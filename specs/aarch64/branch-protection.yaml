title: Code that is marked for branch target identification is bound through whatever PLT the linker makes
rule: plt.shape
arch: [aarch64]
runtime: none
cflags: -mbranch-protection=standard
matrix:
  - lazy: {BINDING: lazy, VISITS: 1}
    now: {BINDING: now, VISITS: 0}
  - fixed: {}
    pie: {KIND: -pie}
sources:
  lib.c: "int first(void) { return 1; } int second(void) { return 20; }"
  start.c: |
    #include "linkspec-cpu.h"
    int first(void), second(void);
    void _start(void) {
      int (*volatile taken)(void) = second;
      system_call(SYSTEM_EXIT, taken() + first() + second() + first(), 0, 0);
    }
link:
  libparts.so: -shared lib.o
  app: KIND -z BINDING start.o libparts.so
run:
  exit: 42
  binds: {first: VISITS}
