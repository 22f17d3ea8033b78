title: A program finds its own slot through the import directory and hooks it
format: pe
rule: load.rebind
sources:
  lib.c: |
    __declspec(dllexport) int price(void) { return 5; }
  main.c: |
    extern char __ImageBase[];
    int price(void), VirtualProtect(void *, unsigned long long, unsigned, unsigned *);
    static int (*real_price)(void);
    int fake_price(void) { return real_price() + 100; }

    static int same(const char *a, const char *b) { return *a == *b && (!*a || same(a + 1, b + 1)); }

    void *hook(const char *name, void *replacement) {
      char *base = __ImageBase, *header = base + *(unsigned *)(base + 0x3c);
      unsigned *dll = (unsigned *)(base + *(unsigned *)(header + 144)), old;
      for (; dll[3]; dll += 5) {
        long long *lookup = (long long *)(base + dll[0]);
        for (void **slot = (void **)(base + dll[4]); *lookup; lookup++, slot++)
          if (*lookup > 0 && same(base + *lookup + 2, name)) {
            void *original = *slot;
            VirtualProtect(slot, sizeof *slot, 4, &old);
            *slot = replacement;
            VirtualProtect(slot, sizeof *slot, old, &old);
            return original;
          }
      }
      return 0;
    }
    int main(void) { int before = price(); real_price = hook("price", fake_price); return before + price(); }
link:
  shop.dll: /dll lib.o
  app.exe: main.o shop.lib
run:
  exit: 110
  got:
    - {at: enter hook, slots: {price: shop.dll}}
    - {at: leave hook, slots: {price: fake_price in app.exe}}
