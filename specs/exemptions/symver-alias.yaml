title: A function that .symver gives an old version is exported in that version
rule: export.defined
sources:
  lib.c: 'int work(void) { return 42; } __asm__(".symver work, work@V1");'
  versions.map: "V1 { };"
link:
  libwork.so: -shared --version-script versions.map lib.o
expect:
  libwork.so:
    symbols: {work@V1: {type: func}}
