title: A function that is both called and loaded from the GOT is reached both ways, with one slot or two
rule: plt.call
cflags: -fPIC
sources:
  lib.c: "int both(void) { return 20; } int called(void) { return 2; }"
  main.c: |
    int both(void), called(void);
    int main(void) { int (*volatile loaded)(void) = both; return both() + called() + loaded(); }
link:
  libparts.so: -shared lib.o
  app: -pie -z lazy main.o libparts.so
run:
  exit: 42
