title: Only the members that are called for are taken from a BSD archive
format: macho
rule: archive.needed-member
sources:
  main.c: "int first(void); int main(void) { return first(); }"
  first.c: "int second(void); int first(void) { return second() + 1; }"
  second.c: "int second(void) { return 7; }"
  unused.c: "int unused(void) { return 12345; }"
link:
  libparts.a: second.o unused.o first.o
  app: main.o libparts.a
expect:
  app:
    members: [libparts.a(first.o), libparts.a(second.o)]
    resolves: {_second: libparts.a(second.o)}
run: {exit: 8}
