title: An archive gives the members that are needed, and a weak reference needs none
rule: archive.needed-member
sources:
  main.c: |
    int area(void);
    __attribute__((weak)) int trace(void);
    int main(void) { return trace ? 1 : area(); }
  area.c: |
    int side(void);
    int area(void) { return side() * side(); }
  side.c: |
    int side(void) { return 6; }
  trace.c: |
    int trace(void) { return 0; }
link:
  libshape.a: side.o trace.o area.o
  app: main.o libshape.a
expect:
  app:
    members: [libshape.a(area.o), libshape.a(side.o)]
    resolves: {area: libshape.a(area.o), trace: zero}
run:
  exit: 36
