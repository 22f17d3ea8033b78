title: Calling a variable faults
rule: layout.permissions
sources:
  main.c: |
    #include "linkspec-cpu.h"
    _Alignas(8) unsigned char code[] = {CODE_FOR_42};
    int main(void) { return ((int (*)(void))code)(); }
run:
  signal: SIGSEGV
