title: Two objects each have a static function of one name
rule: resolution.local-stays-local
vary:
  names: [helper, other, apply]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  # A plain call within a section needs no relocation, so each object takes the address.
  main.c: |
    static int helper(void) { return A; }
    int other(void);
    int apply(int (*function)(void)) { return function(); }
    int main(void) { return apply(helper) == A && other() == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  part.c: |
    static int helper(void) { return B; }
    int apply(int (*function)(void));
    int other(void) { return apply(helper); }
link:
  app: INPUTS
run: {exit: 42}
