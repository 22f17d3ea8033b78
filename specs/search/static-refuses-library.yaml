title: Under -static a shared library is an error, and -l does not find one
rule: link.static-takes-no-library
matrix:
  - by-path: {INPUT: libpick.so, KIND: bad-input}
    by-search: {INPUT: -L. -lpick, KIND: not-found}
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  pick.c: "int pick(void) { return 6; }"
link:
  libpick.so: -shared pick.o
  app: -static main.o INPUT
expect:
  app:
    error: {kind: KIND}
