title: A symbol with internal visibility is still not exported after a partial link
rule: partial.keeps-meaning
sources:
  lib.c: '__attribute__((visibility("internal"))) int value = 42; int get(void) { return value; }'
link:
  all.o: -r lib.o
  libget.so: -shared all.o
expect:
  libget.so:
    exports: {get: true, value: false}
