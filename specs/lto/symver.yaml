title: A name that IR gives two versions is exported once in each
rule: version.script
arch: x86_64
lto: gcc
sources:
  lib.c: |
    __attribute__((symver("level@V1"))) int level_old(void) { return 1; }
    __attribute__((symver("level@@V2"))) int level_new(void) { return 42; }
  main.c: "int level(void); int main(void) { return level(); }"
  api.map: "V1 { global: level; local: *; }; V2 { global: level; } V1;"
link:
  libapi.so: -shared --version-script=api.map lib.o
  app: main.o libapi.so
run: {exit: 42}
