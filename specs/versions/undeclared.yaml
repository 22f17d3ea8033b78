title: A definition whose version no script declares is refused
rule: version.is-defined
sources:
  lib.c: 'int calc_new(void) { return 1; } __asm__(".symver calc_new, calc@@V2");'
  api.map: "V1 { };"
link:
  libapi.so: -shared --version-script=api.map lib.o
expect:
  libapi.so:
    error: {kind: version}
