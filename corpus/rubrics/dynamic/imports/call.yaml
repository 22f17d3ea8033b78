title: A call reaches a shared library's function through the PLT
rule: plt.call
arch: [x86_64]
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    int compute(void) { return A; }
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
run: {exit: 42}
