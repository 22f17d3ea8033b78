title: A program keeps a definition that only its library uses
rule: lto.visible
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
sources:
  lib.c:
    text: "int hook(void); int call_hook(void) { return hook(); }"
    cflags: -fno-lto
  main.c: "int call_hook(void); int hook(void) { return 42; } int main(void) { return call_hook(); }"
link:
  libhook.so: -shared lib.o
  app: main.o libhook.so
run: {exit: 42}
