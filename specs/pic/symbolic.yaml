title: "-Bsymbolic binds a library to its own names, which it still exports"
rule: export.symbolic
sources:
  lib.c: |
    int limit = 1;
    int rate(void) { return 2; }
    int sum(void) { return limit + rate(); }
  main.c: |
    int limit = 10, sum(void);
    int rate(void) { return 20; }
    int main(void) { return sum(); }
link:
  libsum.so: -shared -Bsymbolic lib.o
  app: main.o libsum.so
expect:
  libsum.so:
    exports: {limit: true, rate: true}
run:
  exit: 3
