title: A library reaches even its own global variable through the GOT, so the program's can replace it
rule: export.preemptible
sources:
  lib.c: |
    int limit = 1;
    int get(void) { return limit; }
  main.c: |
    int limit = 50, get(void);
    int main(void) { return get(); }
link:
  libget.so: -shared lib.o
  app: main.o libget.so
expect:
  lib.o:
    relocations:
      - {type: got_slot, symbol: limit}
  libget.so:
    relocations:
      - {type: glob_dat, symbol: limit}
run:
  exit: 50
  got:
    - {at: enter main, of: libget.so, slots: {limit: app}}
