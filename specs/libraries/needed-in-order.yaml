title: DT_NEEDED lists every library once and in order, used or not, and the first definition serves
rule: library.needed
sources:
  one.c: "int pick(void) { return 1; }"
  two.c: "int pick(void) { return 2; }"
  idle.c: "int idle(void) { return 3; }"
  main.c: |
    int pick(void);
    int main(void) { return pick(); }
link:
  libone.so: -shared one.o
  libtwo.so: -shared two.o
  libidle.so: -shared idle.o
  app: main.o libtwo.so libidle.so libone.so libtwo.so
expect:
  app:
    needed: [libtwo.so, libidle.so, libone.so]
    resolves: {pick: libtwo.so}
run:
  exit: 2
