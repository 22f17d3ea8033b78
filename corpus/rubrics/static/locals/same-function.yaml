title: Two objects each have a static function of one name
rule: resolution.local-stays-local
vary:
  names: [helper, other]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    static int helper(void) { return A; }
    int other(void);
    int main(void) { return helper() == A && other() == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  part.c: |
    static int helper(void) { return B; }
    int other(void) { return helper(); }
link:
  app: INPUTS
run: {exit: 42}
