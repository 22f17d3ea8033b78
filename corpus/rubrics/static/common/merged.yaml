title: COMMON symbols of one name are one variable
rule: resolution.common-largest
cflags: -fcommon
vary:
  names: [count, bump]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    int count;
    void bump(void);
    int main(void) {
      count += A;
      bump();
      return count == A + B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  part.c: |
    int count;
    void bump(void) { count += B; }
link:
  app: INPUTS
run: {exit: 42}
