title: A library that only an object names may or may not be linked
rule: link.dependent-libraries
cflags: -Wa,--noexecstack
sources:
  main.c: "int level(void); int main(void) { return level(); }"
  wish.s: |
    .section .deplibs, "MS", %0x6fff4c04, 1
    .asciz "part"
  part.c: "int level(void) { return 42; }"
link:
  libpart.a: part.o
  app: -L. main.o wish.o
when:
  - dialect: {dependent-libraries: ignored}
    expect: {app: {error: {kind: undefined, symbol: level}}}
  - dialect: {dependent-libraries: added}
    expect: {app: {resolves: {level: libpart.a(part.o)}}}
