title: The header gives a file's type and CPU, and only a program has an entry point
rule: object.header
arch: [x86_64]
sources:
  main.c: |
    int main(void) { return 3; }
expect:
  main.o:
    header: {type: rel, machine: x86_64, entry: 0}
    # The magic number, 64 bits, little-endian, version 1, and System V as the OS, not Linux.
    contains: {hex: 7f 45 4c 46 02 01 01 00}
  app:
    header: {type: exec, machine: x86_64, entry: _start}
run:
  exit: 3
