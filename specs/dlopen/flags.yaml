title: A library's flags decide whether it can be opened, and whether closing it unloads it
rule: load.dlopen
runtime: libc
matrix:
  - plain: {RESULT: 11}
    nodelete: {OPTION: -z nodelete, RESULT: 12}
    nodlopen: {OPTION: -z nodlopen, RESULT: 0}
sources:
  plugin.c: "int opened;"
  main.c: |
    #include <dlfcn.h>
    static int visit(void) {
      void *plugin = dlopen("./plugin.so", RTLD_NOW);
      if (!plugin) return 0;
      int count = ++*(int *)dlsym(plugin, "opened");
      dlclose(plugin);
      return count;
    }
    int main(void) { int first = visit(); return 10 * first + visit(); }
link:
  plugin.so: -shared OPTION plugin.o
  app: -pie main.o -ldl
run:
  exit: RESULT
