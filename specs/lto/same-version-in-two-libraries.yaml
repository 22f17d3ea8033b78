title: IR imports names that two libraries have in one version
rule: version.import
arch: x86_64
lto: gcc
sources:
  main.c: "int tens(void), ones(void); int main(void) { return tens() + ones(); }"
  lib.c:
    text: "int tens(void) { return 40; } int ones(void) { return 2; }"
    cflags: -fno-lto
  api.map: "V1 { global: tens; ones; };"
link:
  libfirst.so: -shared --version-script=api.map lib.o
  libsecond.so: -shared --version-script=api.map lib.o
  app: main.o --as-needed libfirst.so --no-as-needed libsecond.so
run: {exit: 42}
