title: Of an archive and a shared library that follow a reference, the first serves
rule: archive.first-wins
matrix:
  - archive-first: {ORDER: libone.a libtwo.so, RESULT: 11}
    library-first: {ORDER: libtwo.so libone.a, RESULT: 22}
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  one.c: "int pick(void) { return 11; }"
  two.c: "int pick(void) { return 22; }"
link:
  libone.a: one.o
  libtwo.so: -shared two.o
  app: main.o ORDER
run:
  exit: RESULT
