title: A pointer in .rodata is relocated too
rule: relocation.value
vary:
  names: [level, place]
  numbers:
    A: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    extern int *const place;
    int main(void) { return *place == A ? 42 : 1; }
  part.c: |
    int level = A;
    int *const place = &level;
link:
  app: INPUTS
run: {exit: 42}
