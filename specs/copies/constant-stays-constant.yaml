title: Under -z relro the copy of a library's constant cannot be written
rule: structure.relro
sources:
  lib.c: "const int limit = 7;"
  main.c: "extern int limit; int main(void) { limit = 8; return 0; }"
link:
  liblimit.so: -shared lib.o
  app: -z relro main.o liblimit.so
run:
  signal: SIGSEGV
