title: An archive may or may not serve an object that comes after it
rule: archive.search-order
sources:
  main.c: |
    int pick(void);
    int main(void) { return pick(); }
  pick.c: |
    int pick(void) { return 8; }
link:
  libpick.a: pick.o
  app: libpick.a main.o
when:
  - dialect: {archive-search: earlier}
    expect: {app: {error: {kind: undefined, symbol: pick}}}
  - dialect: {archive-search: all}
    expect: {app: {members: [libpick.a(pick.o)]}}
    run: {exit: 8}
