title: A pointer in data moves with the program (R_X86_64_RELATIVE)
rule: relocation.moves-with-base
arch: [x86_64]
vary:
  names: [table, place]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    int table[] = {A, B};
    int *place = &table[1];
    int main(void) { return *place == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
link:
  app: -pie main.o
run: {exit: 42}
