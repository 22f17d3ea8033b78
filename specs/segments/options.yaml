title: What an option asks of the headers is done, and the program still runs
rule: structure.options
matrix:
  - page-size: {OPTION: -z max-page-size=0x200000, expect: {app: {header: {type: exec}}}}
    build-id: {OPTION: --build-id=0x0123456789abcdef, expect: {app: {contains: {hex: 01 23 45 67 89 ab cd ef}}}}
    origin: {OPTION: -pie -z origin -rpath $ORIGIN/lib --enable-new-dtags, expect: {app: {dynamic: {runpath: $ORIGIN/lib}}}}
sources:
  main.c: "int level = 40; const int step = 2; int main(void) { return level + *(volatile int *)&step; }"
link:
  app: OPTION main.o
run:
  exit: 42
