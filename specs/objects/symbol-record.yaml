title: In ELF64 a symbol's binding and type share a byte, and its value and size come last
rule: object.symbols
arch: [x86_64]
sources:
  port.s: |
    .weak port
    .type port, @object
    .size port, 4
    port = 0x1234
    .section .note.GNU-stack, "", @progbits
  main.c: |
    extern char port[];
    int main(void) { return (unsigned long)port >> 8; }
expect:
  port.o:
    symbols:
      port: {bind: weak, type: object, section: absolute, value: 0x1234, size: 4}
    sections:
      # After st_name: st_info (weak 2, object 1), st_other, st_shndx, st_value, st_size.
      .symtab: {contains: {hex: 21 00 f1ff 3412000000000000 0400000000000000}}
run:
  exit: 0x12
