title: A copied pointer has the value that the loader gave it in its library
rule: relocation.copy
sources:
  lib.c: "static int level = 42; int *pointer = &level;"
  main.c: "extern int *pointer; int main(void) { return *pointer; }"
link:
  libpointer.so: -shared lib.o
  app: main.o libpointer.so
run:
  exit: 42
