/* The macros of portable specs, for Arm. A spec includes this file as "linkspec-cpu.h". Every
   CPU's file defines the same names, and docs/cpus.md describes them. The result is r0.
   A frame may use r5. The code is in the compiler's state, which is Thumb unless -marm is given. */

#ifndef __ASSEMBLER__

#define SYSTEM_WRITE 4
#define SYSTEM_EXIT 248
/* A plain address has no Thumb bit, so this is Arm code. */
#define CODE_FOR_42 0x2a, 0x00, 0xa0, 0xe3, 0x1e, 0xff, 0x2f, 0xe1
#define PUBLISH_CODE(at) system_call(0xf0002, (long)(at), (long)(at) + 8, 0) /* cacheflush */

/* The number goes in r7, which Thumb code may have for its frame pointer. */
static inline __attribute__((always_inline)) void system_call(long number, long a, long b, long c) {
  register long r0 __asm__("r0") = a, r1 __asm__("r1") = b, r2 __asm__("r2") = c;
  register long r3 __asm__("r3") = number;
  __asm__ volatile("mov ip, r7; mov r7, r3; svc 0; mov r7, ip"
                   : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3) : "ip", "memory");
}

#else

#define R_NONE R_ARM_NONE
#define NARROW_BITS 16

/* As the compiler does. The loader refuses a library that passes floats in another way. */
#ifdef __ARM_PCS_VFP
.eabi_attribute Tag_ABI_VFP_args, 1
#endif

.syntax unified
#ifdef __thumb__
.thumb
.set .Lahead, 4 /* How far ahead the pc reads. */
#else
.arm
.set .Lahead, 8
#endif

/* Loads a word that lies in the code, as Arm's compilers do for any address or large number. */
.macro literal register, value
  ldr \register, .Lword\@
  b .Lword\@+4
  .balign 4
.Lword\@: .long \value
.endm

.macro ret
  bx lr
.endm

.macro result number
  movw r0, \number
.endm

.macro add_result number
  add r0, r0, \number
.endm

.macro equals value
  literal r1, \value
  subs r0, r0, r1
  clz r0, r0
  lsrs r0, r0, 5
.endm

.macro fetch offset
  ldr r0, [r0, \offset]
.endm

.macro call_result
  blx r0
.endm

.macro near_address place
  literal r0, "\place - . - .Lahead - 4"
  add r0, pc
.endm

.macro narrow_address name
  ldrh r0, .Lhalf\@
  b .Lhalf\@+4
  .balign 4
.Lhalf\@: .short \name, 0
.endm

.macro slot_address name
  literal r0, "\name(GOT_PREL) - .Lahead - 4"
  add r0, pc
  ldr r0, [r0]
.endm

.macro patched_address place
  literal r0, \place
.endm

.macro load_pointer place
  near_address \place
  fetch 0
.endm

.macro load_byte place
  near_address \place
  ldrb r0, [r0]
.endm

.macro open_frame
  push {r4, r5, r6, lr}
  movs r4, 0
.endm

.macro digit
  add r4, r0, r4, lsl 2
.endm

.macro close_frame
  mov r0, r4
  pop {r4, r5, r6, pc}
.endm

/* Cortex-M starts with a table of vectors, and any other core with an Arm instruction. */
.macro boot stack, function
#if __ARM_ARCH_PROFILE == 'M'
  .long \stack, \function
#else
  .arm
  literal sp, \stack
  bl \function
#endif
.endm

.macro exit_with status
  literal r0, \status
  movs r7, 248
  svc 0
.endm

.macro trap
  bkpt 0
.endm

#endif
