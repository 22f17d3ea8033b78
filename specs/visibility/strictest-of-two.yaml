title: A name has the stricter of the visibilities that its definition and a reference give it
rule: visibility.strictest-wins
matrix:
  - protected-reference: {DEFINED: default, USED: protected, EXPORTED: "true"}
    internal-reference: {DEFINED: default, USED: internal, EXPORTED: "false"}
    hidden-over-protected: {DEFINED: protected, USED: hidden, EXPORTED: "false"}
    default-reference: {DEFINED: hidden, USED: default, EXPORTED: "false"}
sources:
  level.c: '__attribute__((visibility("DEFINED"))) int level(void) { return 42; }'
  use.c: '__attribute__((visibility("USED"))) int level(void); int use(void) { return level(); }'
  main.c: "int use(void); int level(void) { return 1; } int main(void) { return use(); }"
link:
  libuse.so: -shared level.o use.o
  app: main.o libuse.so
expect:
  libuse.so:
    exports: {level: EXPORTED}
run:
  exit: 42
