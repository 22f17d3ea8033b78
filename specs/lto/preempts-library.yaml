title: A program keeps a definition that replaces its library's
rule: lto.visible
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
sources:
  lib.c:
    text: "int hook(void) { return 1; } int call_hook(void) { return hook(); }"
    cflags: -fno-lto -O0
  main.c: "int call_hook(void); int hook(void) { return 42; } int main(void) { return call_hook(); }"
link:
  libhook.so: -shared lib.o
  app: main.o libhook.so
run: {exit: 42}
