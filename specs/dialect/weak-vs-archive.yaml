title: A weak definition in an object may or may not keep a strong member out
rule: archive.search-order
sources:
  main.c: |
    int level(void);
    int main(void) { return level(); }
  weak.c: |
    __attribute__((weak)) int level(void) { return 11; }
  strong.c: |
    int level(void) { return 22; }
link:
  libstrong.a: strong.o
  app: main.o weak.o libstrong.a
when:
  - dialect: {weak-vs-archive: weak}
    run: {exit: 11}
  - dialect: {weak-vs-archive: member}
    run: {exit: 22}
