title: A constant lies in __TEXT, where a write to it faults
format: macho
rule: layout.permissions
sources:
  main.c: |
    const int limit = 77;
    int main(void) { *(volatile int *)&limit = 0; return 0; }
expect:
  app:
    segments: [{name: __TEXT, holds: _limit, without: W}]
run: {signal: SIGSEGV}
