title: One object that has its own _start is a whole program
rule: structure.entry
runtime: none
sources:
  hello.c: |
    #include "linkspec-cpu.h"
    void first(void) { __builtin_trap(); }  /* A program does not start at its first byte. */
    void _start(void) {
      system_call(SYSTEM_WRITE, 1, (long)"hello\n", 6);
      system_call(SYSTEM_EXIT, 0, 0, 0);
    }
run:
  exit: 0
  stdout: |
    hello
