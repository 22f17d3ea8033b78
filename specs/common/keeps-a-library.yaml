title: A COMMON name keeps an --as-needed library only where it gives way to the library's variable
rule: resolution.common-vs-library
cflags: -fcommon
sources:
  lib.c: "long slot;"
  main.c: "long slot; int main(void) { return slot + 42; }"
link:
  libslot.so: -shared lib.o
  app: -pie main.o --as-needed libslot.so
run:
  exit: 42
when:
  - {dialect: {common-vs-library-bss: common}, expect: {app: {needed: []}}}
  - {dialect: {common-vs-library-bss: library}, expect: {app: {needed: [libslot.so]}}}
