title: A program does the same however its GOT loads are marked, and under --no-relax
rule: relocation.relaxation
matrix:
  - old-marks: {arch: [x86_64, i386], MARKS: "-Wa,-mrelax-relocations=no"}
    no-relax: {OPTION: --no-relax, needs: [--no-relax]}
cflags: -fPIC -fno-plt MARKS
sources:
  main.c: "extern int level; int twice(int); int main(void) { return twice(level); }"
  other.c: "int level = 21; int twice(int x) { return 2 * x; }"
link:
  app: -pie OPTION main.o other.o
run:
  exit: 42
