title: A weak reference that nothing defines is zero
rule: resolution.weak-undefined-is-zero
vary:
  names: [missing]
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
sources:
  main.c: |
    extern __attribute__((weak)) int missing;
    int main(void) { return &missing ? A + 1 : A; }
run: {exit: STATUS}
