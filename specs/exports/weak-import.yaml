title: A name that is used only weakly is imported weakly, so an older library will do
rule: import.weak-stays-weak
matrix:
  - variable: {DECLARED: "extern int extra", DEFINED: "int extra = 1;"}
    function: {DECLARED: "int extra(void)", DEFINED: "int extra(void) { return 1; }"}
sources:
  new.c: "int always(void) { return 42; } DEFINED"
  old.c: "int always(void) { return 42; }"
  use.c: |
    int always(void);
    DECLARED __attribute__((weak));
    void *stored = &extra;
    int use(void) { return stored ? 1 : always(); }
  main.c: "int use(void); int main(void) { return use(); }"
link:
  libold.so: -shared old.o
  libnew.so: -shared new.o
  libuse.so: -shared use.o libnew.so
  app: main.o libuse.so libnew.so
run:
  replace: {libnew.so: libold.so}
  exit: 42
