title: A thin archive's members are found from the archive's own folder
rule: archive.needed-member
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  lib/pick.c: "int pick(void) { return 42; }"
  pick.c: "int pick(void) { return 1; }"
link:
  lib/libpick.a: --thin lib/pick.o
  app: main.o lib/libpick.a
run:
  exit: 42
