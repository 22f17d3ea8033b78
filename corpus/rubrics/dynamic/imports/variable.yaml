title: The loader fills the GOT slot of a library's variable (R_X86_64_GLOB_DAT)
rule: got.slot
arch: [x86_64]
cflags: -fPIC
vary:
  names: [level]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    extern int level;
    int main(void) { return level == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    int level = A;
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
run: {exit: 42}
