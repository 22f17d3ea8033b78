title: A weak reference takes no member
rule: archive.weak-takes-nothing
vary:
  names: [compute, optional, missing, hooks]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    D: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  # The field for `optional` is zero already. `compute` shows that such fields are relocated at all.
  main.c: |
    int compute(void);
    __attribute__((weak)) int optional(void);
    struct { int (*x)(void), (*y)(void); } hooks = {compute, optional};
    int main(void) { return hooks.x() == A && !hooks.y ? 42 : 1; }
    const int unused_constant = CONSTANT;
  a.c: |
    int compute(void) { return A; }
  # If it is taken, the link fails. If the linker overlooks that too, the output has its bytes.
  b.c: |
    int missing(int, int, int);
    int optional(void) { return missing(B, C, D); }
link:
  libparts.a: b.o a.o
  app: main.o libparts.a
expect:
  app:
    members: [libparts.a(a.o)]
run: {exit: 42}
