title: A section that asks for more than a page's alignment gets it
rule: structure.segments
matrix:
  - data: {ITEM: "char item[8] __attribute__((aligned(65536))) = {1};"}
    zeros: {ITEM: "char item[8] __attribute__((aligned(65536)));"}
  - fixed: {}
    pie: {KIND: -pie}
sources:
  main.c: "extern char item[]; int level = 42; int main(void) { volatile long at = (long)item; return at % 65536 ? 1 : level; }"
  item.c: ITEM
link:
  app: KIND main.o item.o
run:
  exit: 42
