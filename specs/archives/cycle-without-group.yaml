title: Archives that need each other, with no group, link only where an archive serves later references
rule: archive.search-order
sources:
  main.c: "int first(void); int main(void) { return first(); }"
  first.c: "int second(void); int first(void) { return second() + 1; }"
  second.c: "int third(void); int second(void) { return third() + 1; }"
  third.c: "int third(void) { return 40; }"
link:
  liba.a: first.o third.o
  libb.a: second.o
  app: main.o liba.a libb.a
when:
  - dialect: {archive-search: earlier}
    expect: {app: {error: {kind: undefined, symbol: third}}}
  - dialect: {archive-search: all}
    run: {exit: 42}
