title: Archives that need each other are searched again and again within a group
rule: archive.group
sources:
  main.c: |
    int a1(void);
    int main(void) { return a1(); }
  a1.c: "int b1(void); int a1(void) { return b1() + 1; }"
  b1.c: "int a2(void); int b1(void) { return a2() + 2; }"
  a2.c: "int b2(void); int a2(void) { return b2() + 4; }"
  b2.c: "int a3(void); int b2(void) { return a3() + 8; }"
  a3.c: "int a3(void) { return 16; }"
link:
  liba.a: a1.o a2.o a3.o
  libb.a: b1.o b2.o
  app: main.o --start-group liba.a libb.a --end-group
expect:
  app:
    members: [liba.a(a1.o), liba.a(a2.o), liba.a(a3.o), libb.a(b1.o), libb.a(b2.o)]
run:
  exit: 31
