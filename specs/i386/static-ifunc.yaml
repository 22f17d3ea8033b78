title: A static program's IRELATIVE entries have no addend, so each place holds its resolver's address
rule: relocation.ifunc
arch: [i386]
sources:
  work.c: |
    static int chosen(void) { return 21; }
    static int (*choose(void))(void) { return chosen; }
    int work(void) __attribute__((ifunc("choose")));
  main.c: |
    extern struct Rel { void *(**place)(void); int info; } __rel_iplt_start[], __rel_iplt_end[];
    int work(void), (*stored)(void) = work;
    int main(void) {
      for (struct Rel *r = __rel_iplt_start; r < __rel_iplt_end; r++) *r->place = (*r->place)();
      return stored == work ? work() + stored() : 1;
    }
link:
  app: -static main.o work.o
run:
  exit: 42

