title: A program does not link without the library that defines its function
rule: resolution.no-undefined
sources:
  lib.c: |
    int work(void) { return 1; }
  main.c: |
    int work(void);
    int main(void) { return work(); }
link:
  libwork.so: -shared lib.o
  app: -pie -L. main.o
expect:
  app:
    error: {kind: undefined, symbol: work}
