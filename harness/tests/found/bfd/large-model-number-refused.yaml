title: Code of the large model loads an absolute symbol from the GOT
rule: link.sound-link-succeeds
arch: x86_64
cflags: -fPIC -mcmodel=large -Wa,--noexecstack
sources:
  main.c: "extern char limit[]; int main(void) { return (long)limit; }"
  limit.s: ".globl limit; .set limit, 42"
link:
  app: -pie main.o limit.o
