title: A member is not taken for a name that an object has defined
rule: archive.needed-member
vary:
  names: [compute, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    D: 1000000..499999999
    E: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void), second(void);
    int main(void) { return compute() == A && second() == E ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int compute(void) { return A; }
  # It is long enough to be recognised in the output, even if nothing calls it.
  b.c: |
    int compute(void) {
      volatile int x = B, y = C, z = D;
      return x + y + z;
    }
  # This one is needed, so that ignoring the archive does not pass.
  c.c: |
    int second(void) { return E; }
link:
  libparts.a: b.o c.o
  app: main.o a.o libparts.a
expect:
  app:
    members: [libparts.a(c.o)]
run: {exit: 42}
