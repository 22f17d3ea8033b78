title: A definition in IR gives way to --defsym
rule: lto.prevailing
arch: x86_64
lto: clang
sources:
  main.c: "int level(void); int main(void) { return level(); }"
  level.c: "int level(void) { return 1; } int other(void) { return 42; }"
link:
  app: main.o level.o --defsym=level=other
run: {exit: 42}
