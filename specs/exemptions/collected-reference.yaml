title: A library still imports a name whose only strong reference is collected
rule: import.weak-stays-weak
cflags: -ffunction-sections
sources:
  live.c: "__attribute__((weak)) int work(void); int call(void) { return work ? work() : 1; }"
  dead.c: 'int work(void); __attribute__((visibility("hidden"))) int dead(void) { return work(); }'
link:
  libcall.so: -shared --gc-sections live.o dead.o
expect:
  libcall.so:
    symbols: {work: {section: undefined}}
