title: A program cannot link to a library's hidden function
rule: visibility.hidden-not-exported
cflags: -fvisibility=hidden
sources:
  lib.c: |
    int detail(void) { return 3; }
    __attribute__((visibility("default"))) int api(void) { return detail(); }
  main.c: |
    int detail(void);
    int main(void) { return detail(); }
link:
  libapi.so: -shared lib.o
  app: main.o libapi.so
expect:
  app:
    error: {kind: undefined, symbol: detail}
