title: Thread-local variables keep their values and their alignment, whatever the block's size
rule: structure.tls
matrix:
  - odd-size: {FIRST: "__thread char a = 40;", SECOND: "__thread char b[3] __attribute__((aligned(16))) = {2};", ALIGNMENT: 16}
    aligned-zeros: {FIRST: "__thread char a = 42;", SECOND: "__thread char b[5] __attribute__((aligned(256)));", ALIGNMENT: 256}
    above-a-page: {FIRST: "__thread char a = 40;", SECOND: "__thread char b[5] __attribute__((aligned(16384))) = {2};", ALIGNMENT: 16384}
sources:
  main.c: |
    extern __thread char a, b[];
    int main(void) { volatile unsigned long at = (unsigned long)b; return at % ALIGNMENT ? 1 : a + b[0]; }
  first.c: FIRST
  second.c: SECOND
link:
  app: -pie main.o first.o second.o
run:
  exit: 42
