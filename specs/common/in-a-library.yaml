title: A library's COMMON variable is exported, and a program's copy of it is the only one
rule: export.defined
cflags: -fcommon
sources:
  lib.c: "long slots[8]; void fill(void) { slots[7] = 42; }"
  main.c: "extern long slots[8]; void fill(void); int main(void) { fill(); return slots[7]; }"
link:
  libslots.so: -shared lib.o
  app: main.o libslots.so
run:
  exit: 42
