/* The macros of portable specs, for RISC-V. A spec includes this file as "linkspec-cpu.h". Every
   CPU's file defines the same names, and docs/cpus.md describes them. The result is a0.
   A frame may use s1. It serves RV32 and RV64, whose specs can use LOAD_WORD and STORE_WORD. */

#ifndef __ASSEMBLER__

#define SYSTEM_WRITE 64
#define SYSTEM_EXIT 94
#define CODE_FOR_42 0x13, 0x05, 0xa0, 0x02, 0x67, 0x80, 0x00, 0x00
#define PUBLISH_CODE(at) __asm__ volatile(".4byte 0x100f" : : "r"(at) : "memory") /* fence.i */

static inline __attribute__((always_inline)) void system_call(long number, long a, long b, long c) {
  register long a7 __asm__("a7") = number, a0 __asm__("a0") = a;
  register long a1 __asm__("a1") = b, a2 __asm__("a2") = c;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2) : "memory");
}

#else

#define R_NONE R_RISCV_NONE
#define NARROW_BITS 31
#if __riscv_xlen == 32
#define LOAD_WORD lw
#define STORE_WORD sw
#else
#define LOAD_WORD ld
#define STORE_WORD sd
#endif

.macro result number
  li a0, \number
.endm

.macro add_result number
  addi a0, a0, \number
.endm

.macro equals value
  li t0, \value
  sub a0, a0, t0
  seqz a0, a0
.endm

.macro fetch offset
  lw a0, \offset(a0)
.endm

.macro call_result
  jalr a0
.endm

.macro near_address place
  lla a0, \place
.endm

.macro narrow_address name
  lui a0, %hi(\name)
  addi a0, a0, %lo(\name)
.endm

.macro slot_address name
.Lhigh\@: auipc a0, %got_pcrel_hi(\name)
  LOAD_WORD a0, %pcrel_lo(.Lhigh\@)(a0)
.endm

.macro patched_address place
  .option push
  .option norelax
  LOAD_WORD a0, .Lword\@
  j .Lpast\@
  .balign 8
.Lword\@: .dc.a \place
.Lpast\@: .option pop
.endm

.macro load_pointer place
  LOAD_WORD a0, \place
.endm

.macro load_byte place
  lui a0, %hi(\place)
  lbu a0, %lo(\place)(a0)
.endm

.macro open_frame
  addi sp, sp, -32
  STORE_WORD ra, 0(sp)
  STORE_WORD s0, 8(sp)
  STORE_WORD s1, 16(sp)
  li s0, 0
.endm

.macro digit
  slli s0, s0, 2
  add s0, s0, a0
.endm

.macro close_frame
  mv a0, s0
  LOAD_WORD ra, 0(sp)
  LOAD_WORD s0, 8(sp)
  LOAD_WORD s1, 16(sp)
  addi sp, sp, 32
  ret
.endm

.macro exit_with status
  li a0, \status
  li a7, 94
  ecall
.endm

.macro boot stack, function
  .option push
  .option norelax
  lla sp, \stack
  .option pop
  call \function
.endm

.macro trap
  ebreak
.endm

#endif
