title: The first call fills the slot, and the second skips the resolver
rule: plt.lazy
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
    int main(void) { return compute() == A && compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    int compute(void) { return A; }
link:
  libpart.so: -shared lib.o
  app: -pie -z lazy main.o libpart.so
run:
  exit: 42
  got:
    - {at: enter main, slots: {compute: lazy}}
    - {at: leave compute, slots: {compute: libpart.so}}
  binds: {compute: 1}
