title: An undefined name that only collected code uses does not stop the link
rule: gc.drops-unreachable
cflags: -ffunction-sections
sources:
  main.c: "int missing(void); int unused(void) { return missing(); } int main(void) { return 42; }"
link:
  app: --gc-sections main.o
run:
  exit: 42
