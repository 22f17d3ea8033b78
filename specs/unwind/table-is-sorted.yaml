title: The search table is in order of address, though the records are not
rule: unwind.search-table
arch: [x86_64, i386, aarch64, riscv32, riscv64]  # Arm has its own table.
cflags: -Wa,--noexecstack -fasynchronous-unwind-tables
sources:
  main.c: |
    extern struct { char ident[24]; long entry, phoff; } __ehdr_start;
    struct Segment { int type; long offset; int *address; char rest[sizeof(long) == 8 ? 32 : 20]; };
    int main(void) {
      struct Segment *segment = (void *)((char *)&__ehdr_start + __ehdr_start.phoff);
      while (segment->type != 0x6474e550) segment++;
      int *table = segment->address;
      for (int i = 1; i < table[2]; i++) if (table[3 + 2 * i] <= table[1 + 2 * i]) return 1;
      return table[2] >= 4 ? 42 : 2;
    }
  parts.s: |
    .section .text.a, "ax"; .section .text.b, "ax"; .section .text.c, "ax"
    .irp name, c, a, b
      .section .text.\name
      .cfi_startproc
      ret
      .cfi_endproc
    .endr
link:
  app: --eh-frame-hdr main.o parts.o
run:
  exit: 42
