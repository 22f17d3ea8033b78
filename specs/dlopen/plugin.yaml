title: A library that is opened at run time is initialised, and finds what the program exports
rule: load.dlopen
runtime: libc
matrix:
  - exported: {OPTION: --export-dynamic, RESULT: 42}
    unexported: {RESULT: 1}
sources:
  plugin.c: |
    int host(void);
    static __thread int depth = 1;
    static int ready;
    __attribute__((constructor)) static void prepare(void) { ready = 1; }
    int work(void) { return host() + ready + depth; }
  main.c: |
    #include <dlfcn.h>
    int host(void) { return 40; }
    int main(void) {
      void *plugin = dlopen("./plugin.so", RTLD_NOW);
      return plugin ? ((int (*)(void))dlsym(plugin, "work"))() : 1;
    }
link:
  plugin.so: -shared plugin.o
  app: -pie OPTION main.o -ldl
run:
  exit: RESULT
