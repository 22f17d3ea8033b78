title: The indirect symbol table names the stubs, the lazy pointers and the GOT
format: macho
rule: macho.indirect-symbols
sources:
  lib.c: "int level = 1; int one(void) { return 10; } int two(void) { return 20; }"
  main.c: |
    extern int level, one(void), two(void);
    int main(void) { return two() + level + one(); }
link:
  libthree.dylib: -dylib lib.o
  app: main.o libthree.dylib
expect:
  app:
    sections:
      __TEXT,__stubs: {type: symbol_stubs, indirect: [_one, _two]}
      __DATA,__la_symbol_ptr: {indirect: [_one, _two], size: 16}
      __DATA_CONST,__got: {type: non_lazy_symbol_pointers, indirect: [_level, dyld_stub_binder]}
run: {exit: 31}
