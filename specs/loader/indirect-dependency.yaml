title: The libraries that a library needs are loaded too
rule: load.libraries-at-start
sources:
  inner.c: int inner(void) { return 40; }
  outer.c: |
    int inner(void);
    int outer(void) { return inner() + 2; }
  main.c: |
    int outer(void);
    int main(void) { return outer(); }
link:
  libinner.so: -shared inner.o
  libouter.so: -shared outer.o libinner.so
  app: -pie main.o libouter.so -rpath-link .
expect:
  app:
    needed: [libouter.so]
run:
  exit: 42
  got:
    - at: leave outer
      of: libouter.so
      slots: {inner: libinner.so}
