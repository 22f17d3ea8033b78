title: A strong member may or may not be taken for a name that another object defines weakly
rule: archive.needed-member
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
    expect: {app: {members: []}}
    run: {exit: 11}
  - dialect: {weak-vs-archive: member}
    expect: {app: {members: [libstrong.a(strong.o)]}}
    run: {exit: 22}
