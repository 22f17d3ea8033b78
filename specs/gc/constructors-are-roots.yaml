title: "--gc-sections keeps a constructor that nothing calls, and what it reaches through data"
rule: gc.keeps-reachable
needs: [--gc-sections]
runtime: libc
cflags: -ffunction-sections -fdata-sections
sources:
  main.c: |
    int state;
    int main(void) { return state; }
  plugin.c: |
    extern int state;
    static int value(void) { return 27; }
    int (*table[])(void) = {value};
    __attribute__((constructor)) static void install(void) { state = table[0](); }
link:
  app: --gc-sections main.o plugin.o
run:
  exit: 27
