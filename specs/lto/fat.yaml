title: A fat object's IR is linked in place of its code
rule: lto.prevailing
arch: x86_64
lto: gcc
cflags: -ffat-lto-objects -g -flto-partition=1to1
sources:
  main.c: "int level(void); int main(void) { return level() + 2; }"
  level.c: "__attribute__((noinline)) int level(void) { return 40; }"
run: {exit: 42}
