title: Members that each need an earlier one are all taken, with no group
rule: archive.needed-member
sources:
  main.c: "int c(void); int main(void) { return c(); }"
  a.c: "int a(void) { return 39; }"
  b.c: "int a(void); int b(void) { return a() + 1; }"
  c.c: "int b(void); int c(void) { return b() + 2; }"
link:
  libchain.a: a.o b.o c.o
  app: main.o libchain.a
run:
  exit: 42
