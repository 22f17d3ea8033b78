title: The words at DT_PLTGOT are the dynamic section, the link map and the resolver
rule: got.reserved
arch: [x86_64]
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    int compute(void) { return A; }
link:
  libpart.so: -shared lib.o
  app: -pie -z lazy main.o libpart.so
run:
  exit: 42
  got:
    - {at: enter main, reserved: [dynamic, link-map, resolver]}
