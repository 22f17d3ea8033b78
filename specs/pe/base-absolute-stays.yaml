title: An absolute symbol's value does not move with the image
format: pe
rule: relocation.absolute-stays
sources:
  number.s: |
    .globl number
    .set number, 0x2a
  word.s: |
    .data
    .globl word
    word: .quad number
  main.c: |
    extern long long word;
    long long *self = &word;
    int main(void) { return *self == 0x2a ? 42 : 1; }
expect:
  app.exe:
    resolves: {number: number.o}
    relocations:
      - {symbol: number, absent: true}
      - {symbol: word, type: IMAGE_REL_BASED_DIR64}
run: {exit: 42}
