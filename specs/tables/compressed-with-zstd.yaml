title: Debug sections that are compressed with zstd hold what they would have held
rule: table.unloaded
needs: [--compress-debug-sections=zstd]
cflags: -g
sources:
  main.c: |
    #define TEN(x) int x##0, x##1, x##2, x##3, x##4, x##5, x##6, x##7, x##8, x##9;
    struct { TEN(first) TEN(second) TEN(third) TEN(fourth) TEN(fifth) TEN(sixth) } many;
    int main(void) { return 42; }
link:
  app: --compress-debug-sections=zstd main.o
run:
  exit: 42
