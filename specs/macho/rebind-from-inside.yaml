title: A program finds its own pointer through reserved1 and the indirect symbol table, and hooks it
format: macho
rule: load.rebind
sources:
  lib.c: |
    int price(void) { return 5; }
    int inside(void) { return price(); }
  hook.c: |
    typedef unsigned u32;
    typedef unsigned long u64;
    struct header { u32 magic, cputype, cpusubtype, filetype, ncmds, sizeofcmds, flags, reserved; };
    struct section { char names[32]; u64 addr, size; u32 unused[4], flags, reserved1, reserved2, reserved3; };
    struct segment { u32 cmd, cmdsize; char name[16]; u64 vmaddr, vmsize, fileoff, filesize;
                     u32 maxprot, initprot, nsects, flags; struct section sections[]; };
    struct symtab { u32 cmd, cmdsize, symoff, nsyms, stroff, strsize; };
    struct dysymtab { u32 cmd, cmdsize, unused[12], indirectsymoff, nindirectsyms; };
    struct nlist { u32 n_strx, kind; u64 n_value; };
    enum { LC_SYMTAB = 0x2, LC_DYSYMTAB = 0xb, LC_SEGMENT_64 = 0x19, NON_LAZY = 6, LAZY = 7 };

    extern struct header _mh_execute_header;
    int mprotect(void *, u64, int);

    static int same(const char *a, const char *b) { return *a == *b && (!*a || same(a + 1, b + 1)); }

    static void *command(u32 kind, int skip) {
      u32 *at = (u32 *)(&_mh_execute_header + 1);
      for (u32 n = 0; n < _mh_execute_header.ncmds; n++, at += at[1] / 4)
        if (*at == kind && !skip--) return at;
      return 0;
    }

    static struct segment *segment(const char *name) {
      for (int n = 0;; n++)
        if (same(((struct segment *)command(LC_SEGMENT_64, n))->name, name)) return command(LC_SEGMENT_64, n);
    }

    void *hook(const char *name, void *replacement) {
      char *slide = (char *)&_mh_execute_header - segment("__TEXT")->vmaddr;
      char *file = slide + segment("__LINKEDIT")->vmaddr - segment("__LINKEDIT")->fileoff;
      struct symtab *symtab = command(LC_SYMTAB, 0);
      struct nlist *symbols = (struct nlist *)(file + symtab->symoff);
      u32 *indirect = (u32 *)(file + ((struct dysymtab *)command(LC_DYSYMTAB, 0))->indirectsymoff);
      void *original = 0;
      struct segment *each;
      for (int n = 0; (each = command(LC_SEGMENT_64, n)); n++)
        for (struct section *s = each->sections; s < each->sections + each->nsects; s++) {
          if ((s->flags & 0xff) != LAZY && (s->flags & 0xff) != NON_LAZY) continue;
          void **pointers = (void **)(slide + s->addr);
          for (u64 i = 0; i < s->size / 8; i++) {
            u32 index = indirect[s->reserved1 + i];
            if (index >= symtab->nsyms || !same(file + symtab->stroff + symbols[index].n_strx, name)) continue;
            mprotect(slide + each->vmaddr, each->vmsize, 3);
            original = pointers[i];
            pointers[i] = replacement;
          }
        }
      return original;
    }
  main.c: |
    int price(void), inside(void);
    void *hook(const char *, void *);
    static int (*real_price)(void);
    int fake_price(void) { return real_price() + 100; }
    int main(void) {
      int before = BEFORE;
      real_price = hook("_price", fake_price);
      return before + price() + price() + inside();
    }
matrix:
  - bound: {BEFORE: price(), HELD: libshop.dylib, LAST: _fake_price in app, STATUS: "220"}
    chains: {BEFORE: price(), HELD: libshop.dylib, LAST: _fake_price in app, STATUS: "220", OPTION: -fixup_chains, needs: -fixup_chains}
    # What is kept leads to the stub helper, so calling it binds the pointer and undoes the hook.
    undone-if-lazy: {BEFORE: "5", HELD: lazy, LAST: libshop.dylib, STATUS: "120"}
link:
  libshop.dylib: -dylib lib.o
  app: OPTION main.o hook.o libshop.dylib
run:
  exit: STATUS
  got:
    - {at: enter _hook, slots: {_price: HELD}}
    - {at: leave _hook, slots: {_price: _fake_price in app}}
    - {at: leave _main, slots: {_price: LAST}}
