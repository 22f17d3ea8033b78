title: A weak reference that nothing defines is zero, in code and in data
rule: resolution.weak-undefined-is-zero
sources:
  main.c: |
    __attribute__((weak)) extern int option;
    int *pointer = &option;
    int main(void) { return (&option == 0) + 2 * (pointer == 0); }
expect:
  app:
    resolves: {option: zero}
run:
  exit: 3
