title: A program starts without a dylib only if that is weak
format: macho
rule: macho.dylibs
sources:
  lib.c: "int level = 1;"
  main.c: "extern int level; int *volatile seen = &level; int main(void) { return seen ? 1 : 7; }"
matrix:
  - needed: {run: {replace: {libextra.dylib: absent}, signal: SIGABRT}}
    weak:
      OPTION: -weak_library
      expect: {app: {commands: {load_weak_dylib: libextra.dylib}}}
      run: {replace: {libextra.dylib: absent}, exit: 7}
link:
  libextra.dylib: -dylib lib.o
  app: main.o OPTION libextra.dylib
