title: The first call binds a lazy pointer, and one that is never called stays lazy
format: macho
rule: macho.lazy-pointer
sources:
  lib.c: |
    int work(int n) { return n + 1; }
    int rare(void) { return 100; }
  main.c: |
    int work(int), rare(void);
    int main(int count, char **words) { return count > 5 ? rare() : work(2) + work(3); }
link:
  libwork.dylib: -dylib lib.o
  app: main.o libwork.dylib
expect:
  app:
    sections: {__stub_helper: present, __la_symbol_ptr: {type: lazy_symbol_pointers}}
    relocations:
      - {type: lazy-bind, section: __la_symbol_ptr, symbol: _work}
      - {type: bind, section: __got, symbol: dyld_stub_binder}
run:
  exit: 7
  got:
    - {at: enter _main, slots: {_work: lazy, _rare: lazy}}
    - {at: leave _work, slots: {_work: libwork.dylib, _rare: lazy}}
  binds: {_work: 1, _rare: 0}
