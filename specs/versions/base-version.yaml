title: A name that .symver gives the empty default version is exported with none, whatever is local
rule: version.script
arch: x86_64
sources:
  lib.c: |
    int open_0(void) { return 1; }
    int other(void) { return 2; }
    __asm__(".symver open_0, dev_open@@");
  api.map: "V1 { global: other; local: *; };"
link:
  libapi.so: -shared --version-script=api.map lib.o
expect:
  libapi.so:
    exports: {dev_open: true, other: "@@V1", open_0: false}
