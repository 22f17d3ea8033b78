title: A weak import is zero if the dylib lacks it at run time
format: macho
rule: macho.weak-import
sources:
  new.c: "int extra(void) { return 1; } int base(void) { return 10; }"
  old.c: "int base(void) { return 20; }"
  main.c: |
    __attribute__((weak_import)) int extra(void);
    int base(void);
    int main(void) { return base() + (extra ? extra() : 5); }
link:
  libapi.dylib: -dylib new.o
  libold.dylib: -dylib -install_name libapi.dylib old.o
  app: main.o libapi.dylib
expect:
  app: {symbols: {_extra: {bind: weak, section: undefined}}}
run:
  replace: {libapi.dylib: libold.dylib}
  exit: 25
