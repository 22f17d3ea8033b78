title: A partial link takes the members that it needs, and its output can be linked partially again
rule: partial.keeps-meaning
sources:
  main.c: "int used(void); int main(void) { return used(); }"
  used.c: "extern int level; int used(void) { return level; }"
  unused.c: "int main(void) { return 1; }"
  level.c: "int level = 42;"
link:
  libparts.a: unused.o used.o
  first.o: -r main.o libparts.a
  second.o: -r level.o first.o
  app: second.o
run:
  exit: 42
