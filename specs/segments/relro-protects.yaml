title: Under -z relro the last constant pointer cannot be written, however the segments are laid out
rule: structure.relro
matrix:
  - separate-segments: {OPTION: -z separate-loadable-segments, needs: [-z separate-loadable-segments]}
    large-pages: {OPTION: -z max-page-size=0x10000}
    bound-now: {OPTION: -z now}
    long-table: {LENGTH: "+ 1000"}
sources:
  main.c: |
    int level;
    int *const table[2 LENGTH] = {&level};
    int main(void) { *(int *volatile *)&table[1 LENGTH] = 0; return 1; }
link:
  app: -pie -z relro OPTION main.o
run:
  signal: SIGSEGV
