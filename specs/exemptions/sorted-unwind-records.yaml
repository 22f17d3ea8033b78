title: A static program whose sections are sorted by alignment runs, as long as it throws nothing
rule: unwind.frames
arch: [x86_64]
needs: [--sort-section=alignment]
cflags: -fasynchronous-unwind-tables
sources:
  begin.s: |
    .section .eh_frame,"a",@progbits
    .balign 4
    __EH_FRAME_BEGIN__:
    .data
    .globl registered
    registered: .quad __EH_FRAME_BEGIN__
    .section .note.GNU-stack,""
  main.c: "extern void *registered; int main(void) { return registered ? 42 : 1; }"
link:
  app: --sort-section=alignment begin.o main.o
run:
  exit: 42
