title: A call to a name that nothing defines stops the link of any kind of program
rule: resolution.no-undefined
matrix:
  - pie: {OPTION: -pie}
    through-got: {OPTION: -pie, FLAGS: -fno-plt}
    gc: {OPTION: --gc-sections}
cflags: FLAGS
sources:
  main.c: "int missing(void); int main(void) { return missing(); }"
link:
  app: OPTION main.o
expect:
  app:
    error: {kind: undefined, symbol: missing}
