title: A name that a version script makes local cannot be preempted
rule: version.script
sources:
  lib.c: "int level = 40; int step(void) { return 2; } int report(void) { return level + step(); }"
  main.c: "int level = 1; int step(void) { return 1; } int report(void); int main(void) { return report(); }"
  api.map: "{ global: report; local: *; };"
link:
  libapi.so: -shared --version-script=api.map lib.o
  app: --export-dynamic main.o libapi.so
run:
  exit: 42
