title: A program's link may or may not be refused for a name that only its library lacks
rule: library.undefined-in-library
sources:
  lib.c: |
    int nowhere(void);
    int broken(void) { return nowhere(); }
    int work(void) { return 7; }
  main.c: |
    int work(void);
    int main(void) { return work(); }
link:
  libwork.so: -shared -z lazy lib.o
  app: main.o libwork.so
when:
  - dialect: {library-undefined: refused}
    expect: {app: {error: {kind: undefined, symbol: nowhere}}}
  - dialect: {library-undefined: accepted}
    run: {exit: 7}
