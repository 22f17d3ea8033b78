title: A library with no SONAME is recorded by its file name if -l found it, and else by the path given
rule: library.needed
matrix:
  - searched: {INPUT: -Llib -lpick, NAME: libpick.so}
    script: {INPUT: -Llib pick.ld, NAME: libpick.so}
    path: {INPUT: lib/libpick.so, NAME: lib/libpick.so}
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  pick.c: "int pick(void) { return 42; }"
  pick.ld: "GROUP(-lpick)"
link:
  lib/libpick.so: -shared pick.o
  app: main.o INPUT
expect:
  app:
    dynamic: {needed: NAME}
run:
  env: {LD_LIBRARY_PATH: lib}
  exit: 42
