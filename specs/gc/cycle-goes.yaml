title: Sections that reach only each other are collected, and debug information does not keep them
rule: gc.drops-unreachable
cflags: -g -ffunction-sections -fdata-sections
sources:
  main.c: |
    struct Node { struct Node *next; char text[16]; };
    extern struct Node second;
    struct Node first = {&second, "first-node"}, second = {&first, "second-node"};
    int unused(void) { return first.text[0]; }
    int main(void) { return 42; }
link:
  app: --gc-sections main.o
expect:
  app:
    lacks: [first-node, second-node]
run:
  exit: 42
