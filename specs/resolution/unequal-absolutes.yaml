title: Two absolute definitions with different values clash
rule: resolution.no-duplicates
cflags: -Wa,--noexecstack
sources:
  main.c: "int main(void) { return 0; }"
  one.s: ".globl limit; limit = 1"
  two.s: ".globl limit; limit = 2"
expect:
  app:
    error: {kind: duplicate, symbol: limit}
