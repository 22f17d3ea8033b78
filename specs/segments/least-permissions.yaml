title: No segment is both writable and executable, and constants cannot be written
rule: layout.least-permissions
matrix:
  - plain: {}
    separate-code: {OPTION: -z separate-code, needs: [-z separate-code]}
sources:
  main.c: "int level = 40; const int step = 2; int main(void) { return level + *(volatile int *)&step; }"
link:
  app: OPTION main.o
expect:
  app:
    segments: [{flags: RWX, absent: true}]
run:
  exit: 42
