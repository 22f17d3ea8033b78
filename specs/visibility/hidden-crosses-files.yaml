title: A hidden name serves the other files of its library, and no other module
rule: visibility.hidden-not-exported
sources:
  detail.c: |
    __attribute__((visibility("hidden"))) int detail(void) { return 3; }
  api.c: |
    int detail(void);
    int api(void) { return detail(); }
  main.c: |
    int api(void);
    int detail(void) { return 100; }
    int main(void) { return api(); }
link:
  libapi.so: -shared api.o detail.o
  app: main.o libapi.so
expect:
  detail.o:
    symbols:
      detail: {bind: global, visibility: hidden}
  libapi.so:
    exports: {api: true, detail: false}
    resolves: {detail: detail.o}
run:
  exit: 3
