title: A program with no loader and no libc can write its first variable under -z relro
rule: structure.relro
sources:
  main.c: "int value = 41; int main(void) { return ++value; }"
link:
  app: -z relro main.o
run:
  exit: 42
