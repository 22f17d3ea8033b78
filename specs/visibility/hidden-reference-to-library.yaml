title: A shared library does not meet a hidden reference
rule: visibility.hidden-is-defined-here
sources:
  lib.c: |
    int work(void) { return 1; }
  main.c: |
    __attribute__((visibility("hidden"))) int work(void);
    int main(void) { return work(); }
link:
  libwork.so: -shared lib.o
  app: -pie main.o libwork.so
expect:
  app:
    error: {kind: undefined, symbol: work}
