title: Under --no-allow-shlib-undefined, a definition that is not exported does not meet a library's reference
rule: visibility.hidden-not-exported
sources:
  lib.c: "int callback(void); int enter(void) { return callback(); }"
  main.c: |
    int enter(void);
    __attribute__((visibility("hidden"))) int callback(void) { return 42; }
    int main(void) { return enter(); }
link:
  libenter.so: -shared lib.o
  app: --no-allow-shlib-undefined main.o libenter.so
expect:
  app:
    error: {kind: undefined, symbol: callback}
