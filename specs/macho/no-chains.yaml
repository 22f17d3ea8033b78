title: -no_fixup_chains keeps lazy pointers for a new target
format: macho
rule: macho.lazy-pointer
needs: -no_fixup_chains
sources:
  lib.c: "int work(void) { return 4; }"
  main.c: "int work(void); int main(void) { return work(); }"
link:
  libwork.dylib: -dylib lib.o
  app: -platform_version macos 13.0 13.0 -no_fixup_chains main.o libwork.dylib
expect:
  app: {commands: {dyld_chained_fixups: absent}}
run: {exit: 4, binds: {_work: 1}}
