title: --exclude-libs hides what a member of IR defines
rule: visibility.hidden-not-exported
arch: x86_64
lto: clang
needs: --exclude-libs
sources:
  outer.c:
    text: "int inner(void); int outer(void) { return inner(); }"
    cflags: -fno-lto
  inner.c: "int inner(void) { return 42; }"
link:
  libinner.a: inner.o
  libouter.so: -shared --exclude-libs=ALL outer.o libinner.a
expect:
  libouter.so:
    exports: {outer: true, inner: false}
