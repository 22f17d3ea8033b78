title: Two members with one file name are both there to be taken
rule: archive.needed-member
sources:
  main.c: "int left(void), right(void); int main(void) { return left() + right(); }"
  left/part.c: "int left(void) { return 40; }"
  right/part.c: "int right(void) { return 2; }"
link:
  libparts.a: left/part.o right/part.o
  app: main.o libparts.a
run:
  exit: 42
