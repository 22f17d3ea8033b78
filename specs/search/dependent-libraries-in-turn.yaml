title: A member of a library that an object names may name another
rule: link.dependent-libraries
cflags: -Wa,--noexecstack
sources:
  main.c: |
    __asm__(".pushsection .deplibs, \"MS\", %0x6fff4c04, 1; .asciz \"outer\"; .popsection");
    int outer(void);
    int main(void) { return outer(); }
  outer.c: |
    __asm__(".pushsection .deplibs, \"MS\", %0x6fff4c04, 1; .asciz \"libinner.a\"; .popsection");
    int inner(void);
    int outer(void) { return inner() + 2; }
  inner.c: "int inner(void) { return 40; }"
link:
  libouter.a: outer.o
  libinner.a: inner.o
  app: -L. main.o
when:
  - dialect: {dependent-libraries: ignored}
    expect: {app: {error: {kind: undefined, symbol: outer}}}
  - dialect: {dependent-libraries: added}
    expect: {app: {resolves: {inner: libinner.a(inner.o)}}}
