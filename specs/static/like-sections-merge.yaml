title: Sections of one name become one, and each symbol keeps its offset within its own part
rule: layout.start-stop
sources:
  main.c: |
    extern int __start_items[], __stop_items[], first[], second[];
    int main(void) {
      int sum = 0;
      for (int *item = __start_items; item < __stop_items; item++) sum += *item;
      return sum + 10 * first[1] + 10 * second[2];
    }
  first.c: |
    __attribute__((section("items"))) int first[2] = {1, 2};
  second.c: |
    __attribute__((section("items"))) int second[3] = {3, 4, 5};
expect:
  app:
    sections:
      items: {size: 20}
run:
  exit: 85
