title: A version script gives some names a version and makes the rest local
rule: version.script
sources:
  api.map: |
    V1 { global: api_*; local: *; };
    V2 { global: extra; } V1;
  lib.c: |
    int detail(void) { return 3; }
    int api_get(void) { return detail(); }
    int extra(void) { return 10; }
  main.c: |
    int api_get(void), extra(void);
    int detail(void) { return 100; }
    int main(void) { return api_get() + extra(); }
link:
  libapi.so: -shared --version-script api.map lib.o
  app: main.o libapi.so
expect:
  libapi.so:
    exports: {api_get: '@@V1', extra: '@@V2', detail: false}
run:
  exit: 13
