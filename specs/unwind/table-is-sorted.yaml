title: The search table is in order of address, though the records are not
rule: unwind.search-table
arch: [x86_64]
cflags: -Wa,--noexecstack
sources:
  main.c: |
    extern char __ehdr_start[];
    struct Segment { int type, flags; long offset; int *address; long rest[4]; };
    int main(void) {
      struct Segment *segment = (void *)(__ehdr_start + *(long *)(__ehdr_start + 32));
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
