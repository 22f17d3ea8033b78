/* The macros of portable specs, for AArch64. A spec includes this file as "linkspec-cpu.h". Every
   CPU's file defines the same names, and docs/cpus.md describes them. The result is x0.
   A frame may use x20. */

#ifndef __ASSEMBLER__

#define SYSTEM_WRITE 64
#define SYSTEM_EXIT 94
#define CODE_FOR_42 0x40, 0x05, 0x80, 0x52, 0xc0, 0x03, 0x5f, 0xd6
#define PUBLISH_CODE(at) \
  __asm__ volatile("dc cvau, %0; dsb ish; ic ivau, %0; dsb ish; isb" : : "r"(at) : "memory")

static inline __attribute__((always_inline)) void system_call(long number, long a, long b, long c) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b, x2 __asm__("x2") = c;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
}

#else

#define R_NONE R_AARCH64_NONE
#define NARROW_BITS 16

.macro constant register, value
  movz \register, (\value) & 0xffff
  movk \register, (\value) >> 16 & 0xffff, lsl 16
  movk \register, (\value) >> 32 & 0xffff, lsl 32
  movk \register, (\value) >> 48 & 0xffff, lsl 48
.endm

.macro result number
  mov w0, \number
.endm

.macro add_result number
  add w0, w0, \number
.endm

.macro equals value
  constant x9, \value
  cmp x0, x9
  cset w0, eq
.endm

.macro fetch offset
  ldr w0, [x0, \offset]
.endm

.macro call_result
  blr x0
.endm

.macro near_address place
  adrp x0, \place
  add x0, x0, :lo12:\place
.endm

.macro narrow_address name
  movz x0, :abs_g0:\name
.endm

.macro slot_address name
  adrp x9, :got:\name
  ldr x0, [x9, :got_lo12:\name]
.endm

.macro patched_address place
  ldr x0, .Lword\@
  b .Lword\@+8
  .balign 8
.Lword\@: .quad \place
.endm

.macro load_pointer place
  near_address \place
  ldr x0, [x0]
.endm

.macro load_byte place
  adrp x0, \place
  ldrb w0, [x0, :lo12:\place]
.endm

.macro open_frame
  stp x29, x30, [sp, -32]!
  stp x19, x20, [sp, 16]
  mov w19, 0
.endm

.macro digit
  add w19, w0, w19, lsl 2
.endm

.macro close_frame
  mov w0, w19
  ldp x19, x20, [sp, 16]
  ldp x29, x30, [sp], 32
  ret
.endm

.macro exit_with status
  constant x0, \status
  mov x8, 94
  svc 0
.endm

.macro boot stack, function
  adrp x0, \stack
  add sp, x0, :lo12:\stack
  bl \function
.endm

.macro trap
  brk 0
.endm

#endif
