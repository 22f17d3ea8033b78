title: The SFrame table is in order of address, though the records of the inputs are not
rule: unwind.sframe
arch: [x86_64, aarch64]
cflags: -Wa,--noexecstack -fasynchronous-unwind-tables
needs_cflags: -Wa,--gsframe
sources:
  main.c: "int main(void) { return 42; }"
  parts.s: |
    .section .text.a, "ax"; .section .text.b, "ax"; .section .text.c, "ax"
    .irp name, c, a, b
      .section .text.\name
      .globl \name
      \name: .cfi_startproc
      ret
      .ascii "part \name  "
      .cfi_endproc
    .endr
link:
  app: main.o parts.o
run:
  exit: 42
