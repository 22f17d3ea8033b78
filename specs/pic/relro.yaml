title: Under -z relro a constant pointer is patched by the loader, and read-only afterwards
rule: structure.relro
sources:
  main.c: |
    int value;
    int *const pointer = &value;
    int main(void) { *(int *volatile *)&pointer = 0; return 0; }
link:
  app: -pie -z relro main.o
expect:
  app:
    segments:
      - {type: gnu_relro, holds: pointer}
      - {type: gnu_relro, holds: value, absent: true}
run:
  signal: SIGSEGV
