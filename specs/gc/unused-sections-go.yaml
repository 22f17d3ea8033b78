title: With a section for each function and variable, --gc-sections drops the unused ones
rule: gc.drops-unreachable
needs: [--gc-sections]
cflags: -ffunction-sections -fdata-sections
sources:
  main.c: |
    char kept[] = "bytes that are reached";
    char dropped[] = "bytes that only dead code reaches";
    int used(void) { return kept[0]; }
    int unused(void) { return dropped[0]; }
    int main(void) { return used(); }
link:
  app: --gc-sections main.o
expect:
  app:
    contains: bytes that are reached
    lacks: bytes that only dead code reaches
run:
  exit: 98
