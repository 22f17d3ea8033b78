title: A member that is taken for one name clashes on another
rule: archive.whole-member
sources:
  main.c: |
    int used(void);
    int limit = 1;
    int main(void) { return used(); }
  pair.c: |
    int limit = 2;
    int used(void) { return limit; }
link:
  libpair.a: pair.o
  app: main.o libpair.a
expect:
  app:
    error: {kind: duplicate, symbol: limit}
