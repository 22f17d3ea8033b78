title: A linker's answer on archive order holds for a name that only a member uses
rule: link.dialect-is-sound
sources:
  main.c: "int outer(void); int main(void) { return outer(); }"
  outer.c: "int inner(void); int outer(void) { return inner(); }"
  early.c: "int inner(void) { return 11; }"
  late.c: "int inner(void) { return 22; }"
link:
  libearly.a: early.o
  libouter.a: outer.o
  liblate.a: late.o
  app: main.o libearly.a libouter.a liblate.a
when:
  - {dialect: {archive-search: earlier}, run: {exit: 22}}
  - {dialect: {archive-search: all}, run: {exit: 11}}
