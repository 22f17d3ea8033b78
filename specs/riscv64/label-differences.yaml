title: The distance between two labels is what it has become, in a field of any size
rule: relocation.value
arch: [riscv32, riscv64]
cflags: -Wa,--noexecstack
matrix:
  - byte: {FIELD: .byte end - begin + 3, TYPE: unsigned char}
    half: {FIELD: .short end - begin + 3, TYPE: short}
    word: {FIELD: .word end - begin + 3, TYPE: int}
    double: {FIELD: .quad end - begin + 3, TYPE: long long}
    six-bits:
      FIELD: ".byte 0x40; .reloc field, R_RISCV_SET6, end + 3; .reloc field, R_RISCV_SUB6, begin"
      TYPE: unsigned char
      MARK: "- 0x40"
  - fixed: {link: {app: main.o code.o}}
    pie: {link: {app: -pie main.o code.o}}
    after-partial-link: {only: [word], link: {both.o: -r main.o code.o, app: both.o}}
sources:
  main.c: |
    extern char begin[], end[];
    extern const struct __attribute__((packed)) { TYPE value; char after; } field;
    int main(void) { return field.value MARK == end - begin + 3 ? field.after : 1; }
  code.s: |
    .globl begin, end, field
    call end
    begin: call end; call end; tail end
    end: ret
    .section .rodata
    .balign 8
    field: FIELD
    .byte 42
run:
  exit: 42
