title: A flag that means something only in a library does not harm a program
rule: structure.options
sources:
  main.c: "int main(void) { return 42; }"
link:
  app: -pie -z nodelete main.o
run:
  exit: 42
