title: A dylib may leave a name for dyld to find in any image
format: macho
rule: macho.flat-namespace
sources:
  lib.c: "int host(void); int ask(void) { return host() + 1; }"
  main.c: "int ask(void); int host(void) { return 8; } int main(void) { return ask(); }"
matrix:
  - any-name: {OPTION: -undefined dynamic_lookup}
    one-name: {OPTION: -U _host}
link:
  libask.dylib: -dylib OPTION lib.o
  app: main.o libask.dylib
expect:
  libask.dylib: {resolves: {_host: flat}, symbols: {_host: {library: flat}}}
run:
  exit: 9
  got: [{at: leave _ask, of: libask.dylib, slots: {_host: app}}]
