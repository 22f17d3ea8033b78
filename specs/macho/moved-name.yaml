title: dyld does not look for a name in a library other than the recorded one
format: macho
rule: macho.two-level-namespace
sources:
  old.c: "int level = 1;"
  new.c: "int unrelated = 2;"
  other.c: "int level = 3;"
  main.c: "extern int level; int main(void) { return level; }"
link:
  libfirst.dylib: -dylib old.o
  libnew.dylib: -dylib -install_name libfirst.dylib new.o
  libother.dylib: -dylib other.o
  app: main.o libfirst.dylib libother.dylib
run:
  replace: {libfirst.dylib: libnew.dylib}
  signal: SIGABRT
