title: In a PIE, a weak reference that nothing defines is still zero and not the load address
rule: resolution.weak-undefined-is-zero
sources:
  main.c: |
    __attribute__((weak)) extern int option;
    int *pointer = &option;
    int main(void) { return (&option == 0) + 2 * (pointer == 0); }
link:
  app: -pie main.o
run:
  exit: 3
