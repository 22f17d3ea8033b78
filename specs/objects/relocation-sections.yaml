title: Only a section that must be patched has a relocation section, and unwind data is one of them
rule: object.relocations
arch: [x86_64]
sources:
  main.c: |
    int plain = 5;
    int main(void) { return plain; }
expect:
  main.o:
    sections:
      .rela.text: {type: rela, size: 24}
      .rel.text: absent
      .rela.data: absent
      .rela.eh_frame: {type: rela}
    relocations:
      - {section: .eh_frame, type: R_X86_64_PC32, symbol: .text}
run:
  exit: 5
