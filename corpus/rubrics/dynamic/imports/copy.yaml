title: A variable that fixed code reaches directly is copied into the program (R_X86_64_COPY)
rule: relocation.copy
arch: [x86_64]
vary:
  names: [block, fetch]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    LENGTH: 20..200
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    extern struct { int head, middle[LENGTH], tail; } block;
    int fetch(void);
    int main(void) {
      block.tail += B;
      return block.head == C && fetch() == A + B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    struct { int head, middle[LENGTH], tail; } block = {C, {0}, A};
    int fetch(void) { return block.tail; }
link:
  libpart.so: -shared lib.o
  app: main.o libpart.so
run: {exit: 42}
