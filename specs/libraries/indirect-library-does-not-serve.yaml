title: A library that only another library needs does not meet the program's own references
rule: resolution.no-undefined
sources:
  deep.c: |
    int deep(void) { return 1; }
  near.c: |
    int deep(void);
    int near(void) { return deep(); }
  main.c: |
    int deep(void), near(void);
    int main(void) { return near() + deep(); }
link:
  libdeep.so: -shared deep.o
  libnear.so: -shared near.o libdeep.so
  app: -rpath-link . main.o libnear.so
expect:
  app:
    error: {kind: undefined, symbol: deep}
