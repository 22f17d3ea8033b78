title: A protected function is exported, but its library's own calls cannot be taken over
rule: visibility.protected
sources:
  rate.c: |
    __attribute__((visibility("protected"))) int rate(void) { return 1; }
  total.c: |
    int rate(void);
    int total(void) { return 40 + rate(); }
  main.c: |
    int total(void);
    int rate(void) { return 7; }
    int main(void) { return total(); }
link:
  libsum.so: -shared rate.o total.o
  app: main.o libsum.so
expect:
  libsum.so:
    exports: {rate: true}
run:
  exit: 41
