title: A library calls its own exported function through a slot of its own, which is bound apart
rule: plt.lazy
sources:
  lib.c: |
    int inner(void) { return 4; }
    int outer(void) { return inner() + inner(); }
  main.c: |
    int inner(void), outer(void);
    int main(void) {
      int first = inner();
      return first + outer();
    }
link:
  libx.so: -shared -z lazy lib.o
  app: -z lazy main.o libx.so
run:
  exit: 12
  got:
    - {at: enter outer, slots: {inner: libx.so}}
    - {at: enter outer, of: libx.so, slots: {inner: lazy}}
    - {at: leave outer, of: libx.so, slots: {inner: libx.so}}
