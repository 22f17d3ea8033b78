title: --auxiliary names a library in DT_AUXILIARY
rule: structure.options
needs: [--auxiliary]
sources:
  level.c: "int level(void) { return 42; }"
link:
  liblevel.so: -shared --auxiliary libfast.so level.o
expect:
  liblevel.so:
    exports: {level: true}
