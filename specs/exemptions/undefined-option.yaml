title: A weak reference to a name that -u also names reaches the library's definition
rule: import.weak-stays-weak
sources:
  lib.c: "int work(void) { return 42; }"
  main.c: "__attribute__((weak)) int work(void); int main(void) { return work ? work() : 1; }"
link:
  libwork.so: -shared lib.o
  app: -pie -u work main.o libwork.so
run:
  exit: 42
