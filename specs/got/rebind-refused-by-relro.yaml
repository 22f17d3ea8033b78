title: Full RELRO makes the PLT's slots read-only, so they cannot be rebound
rule: structure.relro
sources:
  shop.c: |
    int price(void) { return 1; }
    int total(void) { return price(); }
  main.c: |
    int price(void), total(void);
    int (*real_price)(void);
    int fake_price(void) { return 10 + real_price(); }
    int work(void) { return price(); }
    int main(void) { return work(); }
link:
  libshop.so: -shared shop.o
  app: -pie -z now -z relro main.o libshop.so
run:
  rebind:
    - {at: enter main, slot: price, to: fake_price, keep: real_price, refused: true}
  got:
    - {at: leave main, slots: {price: libshop.so}}
  exit: 1
