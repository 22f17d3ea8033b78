title: A weak reference takes no member
rule: archive.weak-takes-nothing
vary:
  names: [compute, optional]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
  orders: {INPUTS: a.o b.o}
sources:
  main.c: |
    int compute(void);
    extern __attribute__((weak)) int optional;
    int main(void) { return compute() == A && !&optional ? 42 : 1; }
  a.c: |
    int compute(void) { return A; }
  b.c: |
    int optional = B;
link:
  libparts.a: INPUTS
  app: main.o libparts.a
run: {exit: 42}
