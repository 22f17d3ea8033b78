title: A name that has its version from .symver is exported if its node lists it, whatever is local
rule: version.script
sources:
  lib.c: |
    int calc_old(void) { return 1; }
    int calc_new(void) { return 2; }
    __asm__(".symver calc_old, calc@V1; .symver calc_new, calc@@V2");
  api.map: "V1 { global: calc; local: calc_*; }; V2 { global: calc; } V1;"
link:
  libapi.so: -shared --version-script=api.map lib.o
expect:
  libapi.so:
    exports: {calc: "@@V2", calc_old: false, calc_new: false}
    symbols: {calc@V1: {type: func}}
