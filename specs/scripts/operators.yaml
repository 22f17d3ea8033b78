title: "Operators bind as in C, and numbers may have K or M after them"
rule: script.expression
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern char sum[], shifted[], masked[], chosen[], scaled[], aligned[];
    int main(void) {
      return ((long)sum != 11) | ((long)shifted != 32) << 1 | ((long)masked != 0x13) << 2
        | ((long)chosen != 7) << 3 | ((long)scaled != 0x100800) << 4 | ((long)aligned != 0x140) << 5;
    }
  app.ld: |
    ENTRY(_start)
    sum = 20 - 4 - 3 * 2 + 7 / 2 - 8 % 3;
    shifted = 1 << 2 + 3;
    masked = 0x10 | 0x0f & ~0x0c;
    chosen = sum > 10 && shifted != 0 ? MIN(7, 9) : MAX(1, 2);
    scaled = 1M + 2K;
    aligned = ALIGN(0x101, 0x40);
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
run:
  exit: 0
