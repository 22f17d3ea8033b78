title: The loader fills a pointer into a library's array (R_X86_64_64)
rule: relocation.dynamic-is-valid
arch: [x86_64]
vary:
  names: [table, place]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    extern int table[];
    int *place = &table[1];
    int main(void) { return *place == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
  lib.c: |
    int table[] = {A, B};
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
run: {exit: 42}
