title: An archive and then a library offer a name that only a later object uses
rule: archive.search-order
sources:
  main.c: |
    int level(void);
    int main(void) { return level(); }
  member.c: |
    int level(void) { return 11; }
  shared.c: |
    int level(void) { return 22; }
link:
  liblevel.a: member.o
  liblevel.so: -shared shared.o
  app: liblevel.a liblevel.so main.o
when:
  - dialect: {archive-vs-later-library: library}
    run: {exit: 22}
  - dialect: {archive-vs-later-library: member}
    run: {exit: 11}
