title: Each PLT entry binds its own slot and no other
rule: plt.lazy
arch: [x86_64]
vary:
  names: [first, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int first(void), second(void);
    int main(void) { return first() == A && second() == B && first() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    int first(void) { return A; }
    int second(void) { return B; }
link:
  libpart.so: -shared lib.o
  app: -pie -z lazy main.o libpart.so
run:
  exit: 42
  got:
    - {at: leave first, slots: {first: libpart.so, second: lazy}}
  binds: {first: 1, second: 1}
