title: The unwind index is sorted, and gives each function its own entry
rule: unwind.index
arch: arm
matrix:
  - plain: {}
    unmerged: {OPTION: --no-merge-exidx-entries, needs: [--no-merge-exidx-entries]}
    collected: {OPTION: --gc-sections, expect: {app: {lacks: unused-description}}}
    reordered: {OPTION: --section-start=.moved=0x300000 --section-start=.text=0x400000}
    after-partial-link: {link: {both.o: -r first.o last.o, app: main.o both.o bare.o}}
sources:
  main.c: |
    struct entry { int function, how; };
    extern const struct entry __exidx_start[], __exidx_end[];
    extern char saves_four[], also_four[], described[], bare[], moved[], description[];
    static const char *follow(const int *word) { return (const char *)word + (*word << 1 >> 1); }
    static const struct entry *find(const char *address) {
      const struct entry *found = 0;
      for (const struct entry *each = __exidx_start; each < __exidx_end; each++) {
        if (each > __exidx_start && follow(&each->function) < follow(&each[-1].function)) return 0;
        if (follow(&each->function) <= address) found = each;
      }
      return found;
    }
    int main(void) {
      if (!find(saves_four) || find(saves_four)->how != (int)0x80a8b0b0) return 1;
      if (find(also_four)->how != (int)0x80a8b0b0) return 2;
      if (follow(&find(described)->function) != described) return 3;
      if (follow(&find(described)->how) + 8 != description) return 4;
      if (find(moved)->how != (int)0x808402b0) return 5;
      return find(bare)->how == 1 ? 42 : 6;
    }
  first.s: |
    .macro function name, registers
      .globl \name; \name: .fnstart; .save {\registers, lr}; push {\registers, lr}; pop {\registers, pc}
    .endm
    .section .moved, "ax", %progbits
    function moved, r5; .fnend
    .section .text.four, "ax", %progbits
    function saves_four, r4; .fnend
    function also_four, r4; .fnend
    .section .text.unused, "ax", %progbits
    function unused, r4; .personality routine; .handlerdata; .ascii "unused-description"; .fnend
    .section .note.GNU-stack, "", %progbits
  last.s: |
    .globl described, description, routine, __aeabi_unwind_cpp_pr0
    routine: __aeabi_unwind_cpp_pr0: bx lr
    .section .text.described, "ax", %progbits
    described: .fnstart; bx lr; .personality routine; .handlerdata; description: .long 7; .fnend
    .section .note.GNU-stack, "", %progbits
  bare.s: |
    .section .text.without, "ax", %progbits
    .globl bare; bare: nop; bx lr
    .section .note.GNU-stack, "", %progbits
link:
  app: OPTION main.o first.o last.o bare.o
run:
  exit: 42
