title: --default-symver gives each export the library's name as its version
rule: version.script
needs: [--default-symver]
sources:
  main.c: "int level(void); int main(void) { return level(); }"
  level.c: "int level(void) { return 42; }"
link:
  liblevel.so: -shared -soname liblevel.so --default-symver level.o
  app: -pie main.o liblevel.so
expect:
  liblevel.so:
    exports: {level: "@@liblevel.so"}
run:
  exit: 42
