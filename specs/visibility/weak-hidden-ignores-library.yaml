title: A weak hidden reference is zero even though a shared library defines the name
rule: visibility.hidden-is-defined-here
sources:
  lib.c: "int level = 7;"
  main.c: |
    extern int level __attribute__((weak, visibility("hidden")));
    int *volatile stored = &level;
    int main(void) { return stored ? 1 : 42; }
link:
  liblevel.so: -shared lib.o
  app: main.o liblevel.so
run:
  exit: 42
