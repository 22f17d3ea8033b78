title: An archive that is named twice serves the references that arose in between
rule: archive.needed-member
sources:
  main.c: |
    int a1(void);
    int main(void) { return a1(); }
  a1.c: "int b1(void); int a1(void) { return b1() + 1; }"
  b1.c: "int a2(void); int b1(void) { return a2() + 2; }"
  a2.c: "int a2(void) { return 4; }"
link:
  liba.a: a1.o a2.o
  libb.a: b1.o
  app: main.o liba.a libb.a liba.a
expect:
  app:
    members: [liba.a(a1.o), liba.a(a2.o), libb.a(b1.o)]
run:
  exit: 7
