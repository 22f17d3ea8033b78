title: Equal functions whose addresses are compared stay apart, unless all folding is asked for
rule: icf.folds-equals
cflags: -ffunction-sections
matrix:
  - unasked: {OPTION: --gc-sections}
    safe: {OPTION: --icf=safe, needs: [--icf=safe]}
sources:
  main.c: |
    int first(void), second(void);
    int (*volatile a)(void) = first, (*volatile b)(void) = second;
    int main(void) { return a == b ? 1 : a() + b(); }
  twins.c: "int first(void) { return 21; } int second(void) { return 21; }"
link:
  app: OPTION main.o twins.o
run:
  exit: 42
