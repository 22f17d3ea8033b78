title: A member that nothing calls for is taken on request
format: macho
rule: archive.whole-archive
sources:
  main.c: "int level; int main(void) { return level; }"
  plugin.c: |
    extern int level;
    __attribute__((constructor)) static void enrol(void) { level = 9; }
matrix:
  - all: {OPTION: -all_load}
    forced: {OPTION: -force_load}
link:
  libplugin.a: plugin.o
  app: main.o OPTION libplugin.a
expect:
  app: {members: [libplugin.a(plugin.o)]}
run: {exit: 9}
