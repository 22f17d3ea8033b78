title: A weak reference that nothing defines is zero
rule: resolution.weak-undefined-is-zero
vary:
  names: [missing, present, places]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  # The field for `missing` is zero already. `present` shows that such fields are relocated at all.
  main.c: |
    extern __attribute__((weak)) int missing, present;
    struct { int *x, *y; } places = {&missing, &present};
    int main(void) { return !places.x && *places.y == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
  part.c: |
    int present = A;
run: {exit: 42}
