title: dlsym finds the default version and no local name, and dlvsym an older version
rule: load.dlopen
runtime: libc
sources:
  plugin.c: |
    int level_old = 2, level_new = 4;
    __asm__(".symver level_old, level@V1; .symver level_new, level@@V2");
  api.map: "V1 { local: level_*; }; V2 { } V1;"
  main.c: |
    #define _GNU_SOURCE
    #include <dlfcn.h>
    int main(void) {
      void *plugin = dlopen("./plugin.so", RTLD_NOW);
      if (!plugin || dlsym(plugin, "level_old")) return 1;
      return 10 * *(int *)dlsym(plugin, "level") + *(int *)dlvsym(plugin, "level", "V1");
    }
link:
  plugin.so: -shared --version-script=api.map plugin.o
  app: -pie main.o -ldl
run:
  exit: 42
