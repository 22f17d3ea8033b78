title: COMMON symbols are global, not weak, and those of one name are one variable
rule: resolution.common-largest
cflags: -fcommon
sources:
  main.c: |
    int total;
    void add(int);
    int main(void) { total += 5; add(7); return total; }
  add.c: |
    int total;
    void add(int amount) { total += amount; }
expect:
  add.o:
    symbols:
      total: {bind: global, section: common}
run:
  exit: 12
