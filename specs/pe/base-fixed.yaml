title: /fixed leaves out the base relocations, and the program is never moved
format: pe
rule: pe.base-relocation
sources:
  main.c: |
    extern char __ImageBase[];
    char *volatile base = __ImageBase;
    int main(void) { return (unsigned long long)base >> 24; }
link:
  app.exe: /fixed /base:0x30000000 main.o
expect:
  app.exe:
    header: {base: 0x30000000, movable: false}
    relocations:
      - absent: true
run: {exit: 0x30}
