title: A library's weak reference that nothing defines is left for the loader to meet
rule: library.may-leave-undefined
sources:
  lib.c: "__attribute__((weak)) int hook(void); int enter(void) { return hook ? hook() : 1; }"
  main.c: "int enter(void); int hook(void) { return 42; } int main(void) { return enter(); }"
link:
  libenter.so: -shared -z defs lib.o
  app: main.o libenter.so
run:
  exit: 42
