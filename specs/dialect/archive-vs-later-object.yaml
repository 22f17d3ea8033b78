title: A member may be taken for a name that a later object goes on to define
rule: archive.search-order
sources:
  main.c: |
    int level(void);
    int main(void) { return level(); }
  member.c: |
    int level(void) { return 11; }
  later.c: |
    int level(void) { return 22; }
link:
  liblevel.a: member.o
  app: main.o liblevel.a later.o
when:
  - dialect: {archive-vs-later-object: member}
    expect:
      app:
        error: {kind: duplicate, symbol: level}
  - dialect: {archive-vs-later-object: object}
    run: {exit: 22}
