title: An undefined name that no relocation uses does not stop a link
rule: link.sound-link-succeeds
sources:
  main.c: "int main(void) { return 42; }"
link:
  app: -u missing main.o
run:
  exit: 42
