title: A variable that fixed code reaches directly is copied into the program (R_X86_64_COPY)
rule: relocation.copy
arch: [x86_64]
vary:
  names: [level, fetch]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    extern int level;
    int fetch(void);
    int main(void) {
      level += B;
      return fetch() == A + B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    int level = A;
    int fetch(void) { return level; }
link:
  libpart.so: -shared lib.o
  app: main.o libpart.so
run: {exit: 42}
