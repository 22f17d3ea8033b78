title: Of two versions of one name, a new program is linked to the default
rule: version.import
sources:
  api.map: |
    V1 { };
    V2 { } V1;
  lib.c: |
    int old_get(void) { return 1; }
    int new_get(void) { return 2; }
    __asm__(".symver old_get, get@V1");
    __asm__(".symver new_get, get@@V2");
  main.c: |
    int get(void);
    int main(void) { return get(); }
link:
  libapi.so: -shared --version-script api.map lib.o
  app: main.o libapi.so
expect:
  libapi.so:
    exports: {get: '@V1'}
    symbols:
      get@@V2: {type: func}
  app:
    symbols:
      get@V2: {section: undefined}
run:
  exit: 2
