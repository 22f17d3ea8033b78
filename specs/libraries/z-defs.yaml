title: "-z defs makes an undefined name an error in a library too"
rule: resolution.no-undefined
sources:
  lib.c: |
    int callback(void);
    int work(void) { return callback(); }
link:
  libwork.so: -shared -z defs lib.o
expect:
  libwork.so:
    error: {kind: undefined, symbol: callback}
