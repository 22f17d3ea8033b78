title: The file header and the program headers are well formed
rule: structure.segments
arch: [x86_64]
cflags: -fPIC
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  part.c: |
    int compute(void) { return A; }
link:
  app: INPUTS
run: {exit: 42}
