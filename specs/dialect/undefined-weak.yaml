title: A program's weak name that nothing defines is either zero for good or left to the loader
rule: resolution.weak-left-to-loader
sources:
  main.c: |
    __attribute__((weak)) int optional(void);
    int base(void);
    int main(void) { int (*volatile found)(void) = optional; return base() + (found ? found() : 0); }
  old.c: "int base(void) { return 40; }"
  new.c: "int base(void) { return 40; } int optional(void) { return 2; }"
cflags: -fPIC
link:
  libnew.so: -shared new.o
  libold.so: -shared old.o
  app: -pie main.o libold.so
when:
  - dialect: {undefined-weak: loader}
    run: {replace: {libold.so: libnew.so}, exit: 42}
  - dialect: {undefined-weak: zero}
    run: {replace: {libold.so: libnew.so}, exit: 40}
