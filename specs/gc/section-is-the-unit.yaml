title: "--gc-sections keeps an unused function that shares a section with a used one, and what it reaches"
rule: gc.keeps-reachable
needs: [--gc-sections]
sources:
  main.c: |
    extern char banner[];
    int unused(void) { return banner[0]; }
    int main(void) { return 6; }
  banner.c: |
    char banner[] = "bytes that the unused function reaches";
link:
  app: --gc-sections main.o banner.o
expect:
  app:
    contains: bytes that the unused function reaches
run:
  exit: 6
