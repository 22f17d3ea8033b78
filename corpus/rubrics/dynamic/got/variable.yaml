title: Code loads a variable's address from the GOT (R_X86_64_GOTPCREL)
rule: got.slot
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
  app: INPUTS
run: {exit: 42}
