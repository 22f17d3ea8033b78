title: A reference in IR to a name with a version keeps an --as-needed library, or goes to a later one
rule: library.as-needed
arch: x86_64
lto: gcc
sources:
  main.c: "int level(void); int main(void) { return level(); }"
  first.c:
    text: "int level(void) { return 41; }"
    cflags: -fno-lto
  second.c:
    text: "int level(void) { return 42; }"
    cflags: -fno-lto
  api.map: "V1 { global: level; };"
link:
  libfirst.so: -shared --version-script=api.map first.o
  libsecond.so: -shared --version-script=api.map second.o
  app: main.o --as-needed libfirst.so --no-as-needed libsecond.so
when:
  - dialect: {lto-as-needed: unversioned}
    run: {exit: 42}
  - dialect: {lto-as-needed: any}
    run: {exit: 41}
