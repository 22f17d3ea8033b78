title: A relocatable link keeps every global definition
rule: lto.visible
arch: x86_64
lto: clang
sources:
  main.c:
    text: "int level(void); int main(void) { return level(); }"
    cflags: -fno-lto
  level.c: "int base(void); int level(void) { return base() + 2; }"
  base.c: "int base(void) { return 40; }"
link:
  both.o: -r level.o base.o
  app: main.o both.o
run: {exit: 42}
