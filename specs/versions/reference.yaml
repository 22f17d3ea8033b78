title: A reference gets the version that it names, and a plain one only a default
rule: version.import
matrix:
  - old: {WANTED: calc@V1, run: {exit: 12}}
    default-by-name: {WANTED: calc@V2, run: {exit: 22}}
    unknown: {WANTED: calc@V3, expect: {app: {error: {kind: undefined, symbol: calc}}}}
sources:
  lib.c: |
    int calc_old(void) { return 1; }
    int calc_new(void) { return 2; }
    __asm__(".symver calc_old, calc@V1; .symver calc_new, calc@@V2");
  api.map: "V1 { }; V2 { } V1;"
  main.c: |
    int chosen(void), plain(void);
    __asm__(".symver chosen, WANTED");
    int main(void) { return 10 * chosen() + plain(); }
  plain.c: "int calc(void); int plain(void) { return calc(); }"
link:
  libapi.so: -shared --version-script=api.map lib.o
  app: main.o plain.o libapi.so
