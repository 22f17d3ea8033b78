title: A Mach-O link refuses a name that nothing defines
format: macho
rule: resolution.no-undefined
sources:
  main.c: |
    MARK int missing(void);
    int main(void) { return missing(); }
matrix:
  - program: {}
    dylib: {KIND: -dylib}
    weak: {MARK: __attribute__((weak_import)), rule: macho.weak-import}
link:
  app: KIND main.o
expect:
  app: {error: {kind: undefined, symbol: _missing}}
