title: COMMON symbols of one name are one variable, as large as the largest
format: pe
rule: resolution.common-largest
cflags: -fcommon
sources:
  main.c: |
    int pool[1], after[1];
    void fill(void);
    int main(void) { fill(); return pool[0] + after[0]; }
  large.c: |
    int pool[64];
    void fill(void) { for (int n = 0; n < 64; n++) pool[n] = 7; }
expect:
  app.exe:
    resolves: {pool: large.o}
run: {exit: 7}
