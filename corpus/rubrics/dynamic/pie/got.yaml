title: A GOT slot moves with the program
rule: relocation.moves-with-base
arch: [x86_64]
cflags: -fPIC
vary:
  names: [level]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    extern int level;
    int main(void) { return level == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
  part.c: |
    int level = A;
link:
  app: -pie INPUTS
run: {exit: 42}
