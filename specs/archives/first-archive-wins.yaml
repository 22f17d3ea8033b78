title: Of two archives that define a name, the first serves
rule: archive.first-wins
sources:
  main.c: |
    int pick(void);
    int main(void) { return pick(); }
  one.c: |
    int pick(void) { return 1; }
  two.c: |
    int pick(void) { return 2; }
link:
  libone.a: one.o
  libtwo.a: two.o
  app: main.o libtwo.a libone.a
expect:
  app:
    members: [libtwo.a(two.o)]
    resolves: {pick: libtwo.a(two.o)}
run:
  exit: 2
