title: A library reaches even its own global variable through the GOT, so the program's can replace it
rule: export.preemptible
arch: [x86_64]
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
      - {type: R_X86_64_REX_GOTPCRELX, symbol: limit}
  libget.so:
    relocations:
      - {type: R_X86_64_GLOB_DAT, symbol: limit}
run:
  exit: 50
  got:
    - {at: enter main, of: libget.so, slots: {limit: app}}
