title: "--gc-sections keeps a program's function that only a library calls"
rule: gc.keeps-reachable
cflags: -ffunction-sections
sources:
  lib.c: "int callback(void); int enter(void) { return callback(); }"
  main.c: "int enter(void); int callback(void) { return 42; } int main(void) { return enter(); }"
link:
  libenter.so: -shared lib.o
  app: --gc-sections main.o libenter.so
run:
  exit: 42
