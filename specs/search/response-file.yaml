title: The words of a response file stand where it is named
rule: link.sound-link-succeeds
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  one.c: "int pick(void) { return 11; }"
  two.c: "int pick(void) { return 22; }"
  words.txt: |
    -L.
    "-lone"
link:
  libone.a: one.o
  libtwo.a: two.o
  app: main.o @words.txt libtwo.a
run:
  exit: 11
