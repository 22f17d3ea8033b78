title: --whole-archive takes a member that defines no global name, and so is not in the index
rule: archive.whole-archive
sources:
  main.c: |
    extern int __start_plugins[], __stop_plugins[];
    __attribute__((used, section("plugins"))) static int built_in = 2;
    int main(void) { int sum = 0; for (int *p = __start_plugins; p < __stop_plugins; p++) sum += *p; return sum; }
  named.c: "int named = 1;"
  plugin.c: '__attribute__((used, section("plugins"))) static int plugin = 40;'
link:
  libplugins.a: named.o plugin.o
  app: main.o --whole-archive libplugins.a --no-whole-archive
run:
  exit: 42
