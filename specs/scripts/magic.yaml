title: "-N makes code writable"
rule: layout.magic
needs: [-N]
sources:
  main.c: |
    int value = 41;
    int main(void) { return ++value; }
link:
  app: -N main.o
expect:
  app:
    segments:
      - {holds: main, flags: RWX}
