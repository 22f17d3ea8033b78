title: Binding at load time does not by itself protect a slot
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
    int main(void) { return work(); }
link:
  libshop.so: -shared shop.o
  app: -pie -z now -z norelro main.o libshop.so
run:
  rebind:
    - {at: enter main, slot: price, to: fake_price, keep: real_price}
  exit: 11
