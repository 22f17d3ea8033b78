title: One version of a name cannot be defined twice, as the default or not
rule: resolution.no-duplicates
matrix:
  - default-and-plain: {SECOND: calc@V1}
    both-default: {SECOND: calc@@V1}
sources:
  a.c: 'int calc_a(void) { return 1; } __asm__(".symver calc_a, calc@@V1");'
  b.c: 'int calc_b(void) { return 2; } __asm__(".symver calc_b, SECOND");'
  api.map: "V1 { };"
link:
  libapi.so: -shared --version-script=api.map a.o b.o
expect:
  libapi.so:
    error: {kind: duplicate, symbol: calc}
