title: A name that --defsym puts beside a symbol moves with it, and keeps it alive
rule: resolution.defsym
matrix:
  - pie: {OPTION: -pie}
    collected: {OPTION: --gc-sections}
sources:
  main.c: "extern int alias, *stored; int *stored = &alias; int main(void) { return alias + *stored; }"
  table.c: "int table = 21;"
link:
  app: OPTION --defsym=alias=table main.o table.o
run:
  exit: 42
