title: An archive without an index is either refused or searched member by member
rule: archive.index
sources:
  main.c: |
    int level(void);
    int main(void) { return level(); }
  level.c: |
    int level(void) { return 7; }
link:
  liblevel.a: --no-index level.o
  app: main.o liblevel.a
when:
  - dialect: {archive-index: required}
    expect:
      app:
        error: {kind: bad-input}
  - dialect: {archive-index: optional}
    run: {exit: 7}
