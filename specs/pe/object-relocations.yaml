title: A COFF relocation finds its addend in the field, and can count from the image's base
format: pe
rule: object.relocations
sources:
  main.s: |
    .globl main
    main:
      mov pointer(%rip), %rax
      mov (%rax), %eax
      lea __ImageBase(%rip), %rcx
      mov offset(%rip), %edx
      add (%rcx,%rdx), %eax
      ret
    .data
    pointer: .quad table + 4
    offset: .rva table + 8
  table.c: |
    int table[] = {1, 20, 3};
expect:
  main.o:
    relocations:
      - {section: .text, type: IMAGE_REL_AMD64_REL32, symbol: __ImageBase, addend: 0}
      - {section: .data, type: IMAGE_REL_AMD64_ADDR64, symbol: table, addend: 4}
      - {section: .data, type: IMAGE_REL_AMD64_ADDR32NB, symbol: table, addend: 8}
  app.exe:
    resolves: {__ImageBase: linker, table: table.o}
run: {exit: 23}
