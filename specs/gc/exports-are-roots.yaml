title: "--gc-sections keeps a library's exports, and drops its unused hidden data"
rule: gc.keeps-reachable
needs: [--gc-sections]
cflags: -ffunction-sections -fdata-sections
sources:
  lib.c: |
    __attribute__((visibility("hidden"))) char spare[] = "bytes that nobody can reach";
    static int inner(void) { return 31; }
    int api(void) { return inner(); }
  main.c: |
    int api(void);
    int main(void) { return api(); }
link:
  libapi.so: -shared --gc-sections lib.o
  app: main.o libapi.so
expect:
  libapi.so:
    exports: {api: true}
    lacks: bytes that nobody can reach
run:
  exit: 31
