title: A hidden reference hides a definition that has default visibility
rule: visibility.strictest-wins
sources:
  define.c: |
    int counter = 15;
  use.c: |
    __attribute__((visibility("hidden"))) extern int counter;
    int get(void) { return counter; }
  main.c: |
    int counter = 100, get(void);
    int main(void) { return get(); }
link:
  libget.so: -shared define.o use.o
  app: main.o libget.so
expect:
  libget.so:
    exports: {get: true, counter: false}
run:
  exit: 15
