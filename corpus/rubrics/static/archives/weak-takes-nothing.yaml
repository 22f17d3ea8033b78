title: A weak reference takes no member
rule: archive.weak-takes-nothing
vary:
  names: [compute, optional]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: a.o b.o}
sources:
  main.c: |
    int compute(void);
    void *where(void);
    int main(void) { return compute() == A && !where() ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  where.S: |
    #include "linkspec-cpu.h"
    .globl where
    .weak optional
    where:
      narrow_address optional
      ret
    .section .note.GNU-stack, "", @progbits
  a.c: |
    int compute(void) { return A; }
  b.c: |
    int optional = B;
link:
  libparts.a: INPUTS
  app: main.o where.o libparts.a
run: {exit: 42}
