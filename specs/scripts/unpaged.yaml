title: "-n aligns no section to a page, and the program still means the same"
rule: layout.magic
needs: [-n]
sources:
  main.c: |
    int value = 41;
    int main(void) { return ++value; }
link:
  app: -n -Ttext=0x500000 main.o
expect:
  app:
    resolves: {value: main.o}
