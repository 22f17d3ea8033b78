title: With chained fixups every pointer is ready at the start, on every page
format: macho
rule: macho.chained-fixups
needs: -fixup_chains
sources:
  lib.c: "int work(void) { return 4; }"
  main.c: |
    int work(void), own = 2;
    struct { int *first; char gap[40000]; int (*call)(void); int *last; } far = {&own, {1}, work, &own};
    int main(void) { return work() + *far.first + far.call() + *far.last; }
link:
  libwork.dylib: -dylib lib.o
  app: -platform_version macos 13.0 13.0 -fixup_chains main.o libwork.dylib
expect:
  app:
    commands: {dyld_chained_fixups: present, dyld_exports_trie: present, dyld_info_only: absent}
    sections: {__la_symbol_ptr: absent, __stub_helper: absent, __got: {indirect: [_work]}}
run:
  exit: 12
  got: [{at: enter _main, slots: {_work: libwork.dylib}}]
  binds: {_work: 0}
