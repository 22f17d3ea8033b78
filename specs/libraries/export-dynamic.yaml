title: "--export-dynamic exports a program's globals, but not its hidden ones"
rule: export.defined
sources:
  lib.c: "int work(void) { return 4; }"
  main.c: |
    int work(void);
    int api(void) { return 1; }
    __attribute__((visibility("hidden"))) int detail(void) { return 2; }
    int main(void) { return work(); }
link:
  libwork.so: -shared lib.o
  app: --export-dynamic main.o libwork.so
expect:
  app:
    exports: {api: true, main: true, detail: false}
run:
  exit: 4
