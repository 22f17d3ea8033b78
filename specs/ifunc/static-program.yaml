title: A static program finds its IRELATIVE relocations between __rela_iplt_start and __rela_iplt_end
rule: relocation.ifunc
arch: [x86_64, aarch64, riscv32, riscv64]
sources:
  work.c: |
    static int chosen(void) { return 21; }
    static int (*choose(void))(void) { return chosen; }
    int work(void) __attribute__((ifunc("choose")));
  main.c: |
    extern struct Rela { void **place; long info; void *(*resolver)(void); } __rela_iplt_start[], __rela_iplt_end[];
    int work(void), (*stored)(void) = work;
    int main(void) {
      for (struct Rela *r = __rela_iplt_start; r < __rela_iplt_end; r++) *r->place = r->resolver();
      return stored == work ? work() + stored() : 1;
    }
link:
  app: -static main.o work.o
run:
  exit: 42
