title: A function that only -init names is kept
rule: lto.visible
arch: x86_64
lto: clang
sources:
  main.c: "volatile int ready; void prepare(void) { ready = 1; }"
  api.map: "{ global: ready; local: *; };"
link:
  libready.so: -shared -init prepare --version-script=api.map main.o
expect:
  libready.so:
    exports: {ready: true}
