title: "A trap reaches its handler through a vector that stays aligned as the code before it shrinks"
rule: load.from-reset
arch: [riscv32, riscv64]
runtime: none
needs: [-T memory.ld]
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  reset.S: {file: board/reset.S}
  start.c: {file: board/start.c}
  main.c: |
    void install(void);
    int traps = 40;
    void count(void) { traps++; }
    int main(void) {
      install();
      __asm__ volatile("ecall; ecall" : : : "ra", "t0", "t1", "a4", "a5", "memory");
      return traps;
    }
  vector.s: |
    .option arch, +zicsr
    .globl install
    install: lla t0, vector; csrw mtvec, t0; ret
      call count; call count; tail count
    .balign 64
    .globl vector
    vector: call count
      csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0; mret
    .section .note.GNU-stack, "", @progbits
  app.ld: |
    ENTRY(_start)
    MEMORY {
      flash (rx) : ORIGIN = 0x08000000, LENGTH = 64K
      ram (rwx) : ORIGIN = 0x20000000, LENGTH = 8K
    }
    SECTIONS {
      .text : { KEEP(*(.reset)) *(.text .text.*) } > flash
      .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > flash
      .data : { data_start = .; *(.data .data.* .sdata .sdata.*) data_end = .; } > ram AT> flash
      .bss : { bss_start = .; *(.bss .bss.* .sbss .sbss.*) bss_end = .; } > ram
      data_load = LOADADDR(.data);
      stack_top = ORIGIN(ram) + LENGTH(ram);
      /DISCARD/ : { *(.eh_frame .ARM.exidx* .note.gnu.property) }
    }
link:
  app: -T app.ld reset.o start.o main.o vector.o
run:
  board:
    flash: {origin: 0x08000000, length: 0x10000}
    ram: {origin: 0x20000000, length: 0x2000}
  exit: 42
