title: A slot that is rebound while still lazy never reaches the resolver
rule: load.rebind
sources:
  shop.c: |
    int price(void) { return 1; }
    int total(void) { return price(); }
  main.c: |
    int price(void), total(void);
    int (*real_price)(void);
    int fake_price(void) { return 10 + real_price(); }
    int work(void) { return price(); }
    int main(void) { return work() + work(); }
link:
  libshop.so: -shared shop.o
  app: -pie -z lazy main.o libshop.so
run:
  rebind:
    - {at: enter main, slot: price, to: fake_price, keep: real_price}
  got:
    - {at: enter main, slots: {price: lazy}}
    - {at: leave main, slots: {price: fake_price in app}}
  binds: {price: 0}
  exit: 22
