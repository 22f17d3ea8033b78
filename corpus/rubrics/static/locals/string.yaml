title: A program prints a string literal
rule: relocation.value
vary:
  numbers:
    NUMBER: 10000000..99999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    #include "linkspec-cpu.h"
    int main(void) {
      system_call(SYSTEM_WRITE, 1, (long)"ticket NUMBER\n", 16);
      return 42;
    }
    int unused_variable = VARIABLE;
run: {exit: 42, stdout: "ticket NUMBER\n"}
