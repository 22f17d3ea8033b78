title: Objects between --start-lib and --end-lib join the link only if they are needed
rule: archive.needed-member
needs: [--start-lib, --end-lib]
sources:
  main.c: "int level(void); int main(void) { return level(); }"
  base.c: "int base(void) { return 40; }"
  level.c: "int base(void); int level(void) { return base() + 2; }"
  rival.c: "int level(void) { return 1; }"
link:
  app: main.o --start-lib base.o level.o rival.o --end-lib
run:
  exit: 42
