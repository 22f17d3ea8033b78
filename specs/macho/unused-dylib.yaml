title: A dylib that serves no name is loaded, unless such are stripped
format: macho
rule: macho.dylibs
sources:
  idle.c: |
    int puts(const char *);
    __attribute__((constructor)) static void hello(void) { puts("idle"); }
  main.c: "int main(void) { return 0; }"
matrix:
  - kept: {expect: {app: {needed: [libidle.dylib]}}, run: {stdout: "idle\n"}}
    stripped: {OPTION: -dead_strip_dylibs, expect: {app: {needed: []}}, run: {stdout: ""}}
link:
  libidle.dylib: -dylib idle.o
  app: OPTION main.o libidle.dylib
