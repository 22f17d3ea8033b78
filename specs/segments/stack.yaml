title: Code runs on the stack only under -z execstack, and -z noexecstack overrules an unmarked object
rule: structure.stack
matrix:
  - by-default: {run: {signal: SIGSEGV}}
    execstack: {OPTION: -z execstack, run: {exit: 42}}
    noexecstack: {OPTION: -z noexecstack, sources: {silent.s: .data}, run: {signal: SIGSEGV}}
sources:
  main.c: |
    #include "linkspec-cpu.h"
    int main(void) {
      _Alignas(8) unsigned char code[8] = {CODE_FOR_42};
      PUBLISH_CODE(code);
      return ((int (*)(void))code)();
    }
link:
  app: OPTION main.o
