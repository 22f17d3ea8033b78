title: A name that .symver retires is exported once, as the old version, though the script lists it too
rule: version.script
sources:
  lib.c: 'int calc(void) { return 1; } __asm__(".symver calc, calc@V1");'
  api.map: "V1 { global: calc; };"
link:
  libapi.so: -shared --version-script=api.map lib.o
expect:
  libapi.so:
    exports: {calc: "@V1"}
