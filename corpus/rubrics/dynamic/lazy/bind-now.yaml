title: Under -z now every slot is filled before main
rule: plt.bind-now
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
  app: -pie -z now main.o libpart.so
run:
  exit: 42
  got:
    - {at: enter main, slots: {first: libpart.so, second: libpart.so}}
  binds: {first: 0, second: 0}
