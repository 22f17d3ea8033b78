title: A store's immediate operand lies between the hole and the instruction's end
format: macho
rule: relocation.value
arch: x86_64
cflags: -O1
sources:
  main.c: |
    volatile char byte = 1;
    volatile short half = 1;
    volatile int word = 1;
    int main(void) { byte = 2; half = 300; word = 70000; return byte + half + word - 70290; }
expect:
  main.o:
    relocations:
      - {type: X86_64_RELOC_SIGNED_1, symbol: _byte}
      - {type: X86_64_RELOC_SIGNED_2, symbol: _half}
      - {type: X86_64_RELOC_SIGNED_4, symbol: _word}
run: {exit: 12}
