title: The names that the linker defines enclose what they stand for
rule: resolution.linker-made
matrix:
  - fixed: {}
    pie: {KIND: -pie}
sources:
  main.c: |
    extern char __ehdr_start[], _etext[], _edata[], __bss_start[], _end[];
    int data = 1, zeros[100];
    static int before(void *low, void *high) { return low <= high; }
    int main(void) {
      if (__ehdr_start[0] != 0x7f || __ehdr_start[1] != 'E') return 1;
      if (!before(main, _etext) || !before(&data + 1, _edata)) return 2;
      return before(__bss_start, zeros) && before(zeros + 100, _end) ? 42 : 3;
    }
link:
  app: KIND main.o
run:
  exit: 42
