title: A library may not leave a hidden name undefined, as no other module could define it
rule: visibility.hidden-is-defined-here
sources:
  lib.c: |
    __attribute__((visibility("hidden"))) int detail(void);
    int api(void) { return detail(); }
link:
  libapi.so: -shared lib.o
expect:
  libapi.so:
    error: {kind: undefined, symbol: detail}
