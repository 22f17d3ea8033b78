title: A weak reference that nothing defines is zero
rule: resolution.weak-undefined-is-zero
vary:
  names: [missing]
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    void *where(void);
    int main(void) { return where() ? A + 1 : A; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  where.S: |
    #include "linkspec-cpu.h"
    .globl where
    .weak missing
    where:
      narrow_address missing
      ret
    .section .note.GNU-stack, "", @progbits
run: {exit: STATUS}
