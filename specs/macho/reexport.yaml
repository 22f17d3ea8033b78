title: An umbrella serves the names of the dylib that it re-exports
format: macho
rule: macho.dylibs
sources:
  inner.c: "int deep(void) { return 4; }"
  outer.c: "int shallow(void) { return 30; }"
  main.c: "int deep(void), shallow(void); int main(void) { return deep() + shallow(); }"
link:
  libinner.dylib: -dylib -install_name @loader_path/libinner.dylib inner.o
  libouter.dylib: -dylib outer.o -reexport_library libinner.dylib
  app: main.o libouter.dylib
expect:
  libouter.dylib: {commands: {reexport_dylib: "@loader_path/libinner.dylib"}}
  app:
    needed: [libouter.dylib]
    symbols: {_deep: {library: libouter.dylib}}
run:
  exit: 34
  got: [{at: leave _main, slots: {_deep: libinner.dylib}}]
