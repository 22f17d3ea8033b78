title: A name that a library has only in an old version serves no new program
rule: version.import
sources:
  lib.c: 'int calc_old(void) { return 1; } __asm__(".symver calc_old, calc@V1");'
  api.map: "V1 { };"
  main.c: "int calc(void); int main(void) { return calc(); }"
link:
  libapi.so: -shared --version-script=api.map lib.o
  app: main.o libapi.so
expect:
  app:
    error: {kind: undefined, symbol: calc}
