title: A member with a weak definition may be passed over for a later strong one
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
  libboth.a: weak.o strong.o
  app: main.o libboth.a
when:
  - dialect: {weak-offer: first}
    run: {exit: 11}
  - dialect: {weak-offer: strong}
    run: {exit: 22}
