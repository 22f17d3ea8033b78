title: "-l takes the shared library where there are both, and the archive under -Bstatic"
rule: archive.first-wins
sources:
  left_shared.c: "int left(void) { return 10; }"
  left_static.c: "int left(void) { return 20; }"
  right_shared.c: "int right(void) { return 1; }"
  right_static.c: "int right(void) { return 2; }"
  main.c: |
    int left(void), right(void);
    int main(void) { return left() + right(); }
link:
  libleft.so: -shared left_shared.o
  libleft.a: left_static.o
  libright.so: -shared right_shared.o
  libright.a: right_static.o
  app: main.o -L. -Bstatic -lright -Bdynamic -lleft
expect:
  app:
    needed: [libleft.so]
    members: [libright.a(right_static.o)]
run:
  exit: 12
