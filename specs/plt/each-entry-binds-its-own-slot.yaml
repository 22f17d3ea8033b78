title: Whatever the PLT's shape and order, a first call binds its own slot and no other
rule: plt.lazy
sources:
  lib.c: |
    int red(void) { return 1; }
    int green(void) { return 2; }
    int blue(void) { return 4; }
  main.c: |
    int red(void), green(void), blue(void);
    int main(void) {
      int sum = green();
      sum += blue();
      return sum + red() + 8 * green();
    }
link:
  libcolour.so: -shared lib.o
  app: -z lazy main.o libcolour.so
run:
  exit: 23
  got:
    - {at: enter main, slots: {red: lazy, green: lazy, blue: lazy}}
    - {at: enter green, slots: {red: lazy, green: libcolour.so, blue: lazy}}
    - {at: enter blue, slots: {red: lazy, green: libcolour.so, blue: libcolour.so}}
    - {at: enter green, nth: 2, slots: {red: libcolour.so}}
  binds: {red: 1, green: 1, blue: 1}
