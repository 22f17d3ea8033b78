title: Safe folding keeps a library's equal exported functions apart, as a program may compare them
rule: icf.folds-equals
needs: [--icf=safe]
cflags: -ffunction-sections
sources:
  main.c: |
    int first(void), second(void);
    int (*volatile a)(void) = first, (*volatile b)(void) = second;
    int main(void) { return a == b ? 1 : a() + b(); }
  twins.c: "int first(void) { return 21; } int second(void) { return 21; }"
link:
  libtwins.so: -shared --icf=safe twins.o
  app: -pie main.o libtwins.so
run:
  exit: 42
