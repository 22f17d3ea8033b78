title: A library reaches its static and hidden variables directly, with nothing left for the loader
rule: relocation.value
sources:
  lib.c: |
    static int own = 3;
    __attribute__((visibility("hidden"))) int shared = 20;
    int sum(void) { return own++ + shared; }
  main.c: |
    int sum(void);
    int main(void) { return sum(); }
link:
  libsum.so: -shared lib.o
  app: main.o libsum.so
expect:
  lib.o:
    relocations:
      - {type: got_slot, absent: true}
      - {section: .text, symbol: shared}
  libsum.so:
    relocations:
      - {absent: true}
run:
  exit: 23
