title: An option exports just the names of a program that it lists, and keeps them from collection
rule: export.defined
matrix:
  - dynamic-list: {OPTION: --dynamic-list=list.txt}
    one-symbol: {OPTION: --export-dynamic-symbol=plugin_hook}
cflags: -ffunction-sections
sources:
  lib.c: "int unrelated;"
  main.c: "int plugin_hook(void) { return 1; } int own(void) { return 42; } int main(void) { return own(); }"
  list.txt: "{ plugin_*; };"
link:
  libother.so: -shared lib.o
  app: -pie --gc-sections OPTION main.o libother.so
expect:
  app:
    exports: {plugin_hook: true, own: false}
run:
  exit: 42
