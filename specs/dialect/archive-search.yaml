title: An archive may or may not serve an object that comes after it
rule: archive.search-order
sources:
  main.c: |
    int level(void);
    int main(void) { return level(); }
  level.c: |
    int level(void) { return 7; }
link:
  liblevel.a: level.o
  app: liblevel.a main.o
when:
  - dialect: {archive-search: earlier}
    expect:
      app:
        error: {kind: undefined, symbol: level}
  - dialect: {archive-search: all}
    run: {exit: 7}
