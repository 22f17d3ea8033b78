title: A function has one address, in a fixed program and in its library
rule: relocation.one-address
arch: [x86_64]
vary:
  names: [compute, address]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    void *address(void);
    int main(void) { return address() == (void *)compute && compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    int compute(void) { return A; }
    void *address(void) { return (void *)compute; }
link:
  libpart.so: -shared lib.o
  app: main.o libpart.so
run: {exit: 42}
