title: An option decides whether a library's unmet reference stops a program's link
rule: library.undefined-in-library
matrix:
  - allowed: {OPTION: --allow-shlib-undefined, run: {exit: 42}}
    forbidden: {OPTION: --no-allow-shlib-undefined, expect: {app: {error: {kind: undefined, symbol: missing}}}}
sources:
  lib.c: "int missing(void); int unused(void) { return missing(); } int used(void) { return 42; }"
  main.c: "int used(void); int main(void) { return used(); }"
link:
  libpart.so: -shared -z lazy lib.o
  app: OPTION main.o libpart.so
