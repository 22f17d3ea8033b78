title: With an archive on each side of an object, linkers give different programs and no error
rule: archive.search-order
sources:
  main.c: |
    int pick(void);
    int main(void) { return pick(); }
  early.c: |
    int pick(void) { return 1; }
  late.c: |
    int pick(void) { return 2; }
link:
  libearly.a: early.o
  liblate.a: late.o
  app: libearly.a main.o liblate.a
when:
  - dialect: {archive-search: earlier}
    expect: {app: {resolves: {pick: liblate.a(late.o)}}}
    run: {exit: 2}
  - dialect: {archive-search: all}
    expect: {app: {resolves: {pick: libearly.a(early.o)}}}
    run: {exit: 1}
