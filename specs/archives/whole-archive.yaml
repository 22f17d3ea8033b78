title: "--whole-archive takes every member, until --no-whole-archive"
rule: archive.whole-archive
sources:
  main.c: |
    __attribute__((weak)) extern int plugin, spare;
    int main(void) { return &spare || !&plugin ? 1 : plugin; }
  plugin.c: |
    int plugin = 17;
  spare.c: |
    int spare = 99;
link:
  libplugin.a: plugin.o
  libspare.a: spare.o
  app: main.o --whole-archive libplugin.a --no-whole-archive libspare.a
expect:
  app:
    members: [libplugin.a(plugin.o)]
run:
  exit: 17
