title: In a library, a dynamic list names what can be preempted, and the rest is still exported
rule: export.symbolic
matrix:
  - function: {ITEMS: "int hook(void) { return 1; } int fixed(void) { return 2; }", RIVALS: "int hook(void) { return 4; } int fixed(void) { return 8; }", CALL: "()"}
    variable: {ITEMS: "int hook = 1, fixed = 2;", RIVALS: "int hook = 4, fixed = 8;"}
sources:
  lib.c: "ITEMS int report(void) { return hook CALL * 10 + fixed CALL; }"
  main.c: "RIVALS int report(void); int main(void) { return report(); }"
  list.txt: "{ hook; report; };"
link:
  libreport.so: -shared --dynamic-list=list.txt lib.o
  app: --export-dynamic main.o libreport.so
expect:
  libreport.so:
    exports: {hook: true, fixed: true}
run:
  exit: 42
