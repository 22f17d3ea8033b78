title: An export keeps its definition's type, size, binding and visibility
rule: export.attributes
sources:
  lib.c: |
    int table[5] = {1};
    __attribute__((weak)) int fallback(void) { return 1; }
    __thread long depth[3];
    __attribute__((visibility("protected"))) int guarded(void) { return 2; }
link:
  libparts.so: -shared -s lib.o
expect:
  libparts.so:
    symbols:
      table: {type: object, size: 20, bind: global}
      fallback: {type: func, bind: weak}
      depth: {type: tls}
      guarded: {visibility: protected}
