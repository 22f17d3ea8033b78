title: Calls to two equal functions are not equal, if a program can replace one of them
rule: icf.folds-equals
needs: [--icf=all]
cflags: -ffunction-sections
sources:
  lib.c: |
    int x(void) { return 2; }
    int y(void) { return 2; }
    int first(void) { return x(); }
    int second(void) { return y(); }
  main.c: "int first(void), second(void); int x(void) { return 4; } int main(void) { return 10 * first() + second(); }"
link:
  libtwins.so: -shared --icf=all lib.o
  app: main.o libtwins.so
run:
  exit: 42
