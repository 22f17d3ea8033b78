title: A position-independent program runs wherever it is loaded
rule: load.behaviour
arch: [x86_64]
vary:
  names: [level]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    int level = A;
    int main(void) { return level == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
link:
  app: -pie main.o
run: {exit: 42}
