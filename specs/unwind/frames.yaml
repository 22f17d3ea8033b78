title: Unwinding finds each frame, whatever the linker has dropped or reordered
rule: unwind.frames
runtime: libc
cflags: -ffunction-sections
matrix:
  - collected: {link: {app: -pie --gc-sections main.o deep.o}}
    after-partial-link: {link: {both.o: -r main.o deep.o, app: -pie both.o}}
sources:
  guard.h: |
    struct Guard { int &count; ~Guard() { count++; } };
    inline void pass(void (*next)(int &), int &count) { Guard guard{count}; next(count); }
  main.cc: |
    #include "guard.h"
    void deep(int &);
    int unused() { try { throw 1; } catch (int) { return 1; } }
    int main() { int count = 0; try { pass(deep, count); } catch (int thrown) { return thrown + count; } }
  deep.cc: |
    #include "guard.h"
    __attribute__((section(".text.unlikely"))) static void fail(int &) { throw 40; }
    void deep(int &count) { pass(fail, count); }
run:
  exit: 42
