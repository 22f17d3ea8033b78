title: A member that nothing needs is left out
rule: archive.needed-member
vary:
  names: [compute, before, after, missing]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    D: 1000000..499999999
    E: 1000000..499999999
    F: 1000000..499999999
    G: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int compute(void) { return A; }
  # If either is taken, the link fails. If the linker overlooks that too, the output has its bytes.
  b.c: |
    int missing(int, int, int);
    int before(void) { return missing(B, C, D); }
  c.c: |
    int missing(int, int, int);
    int after(void) { return missing(E, F, G); }
link:
  libparts.a: b.o a.o c.o
  app: main.o libparts.a
expect:
  app:
    members: [libparts.a(a.o)]
run: {exit: 42}
