title: Under --wrap, a missing wrapper is an undefined name
rule: resolution.wrap
sources:
  main.c: "int work(void); int main(void) { return work(); }"
  work.c: "int work(void) { return 20; }"
link:
  app: --wrap=work main.o work.o
expect:
  app:
    error: {kind: undefined, symbol: __wrap_work}
