title: A program may have code and nothing else
rule: load.behaviour
arch: [x86_64]
cflags: -fPIC
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
  part.c: |
    int compute(void) { return A; }
link:
  app: INPUTS
run: {exit: 42}
