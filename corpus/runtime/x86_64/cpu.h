/* The macros of portable specs, for x86-64. A spec includes this file as "linkspec-cpu.h". Every
   CPU's file defines the same names, and docs/cpus.md describes them. The result is %rax. */

#ifndef __ASSEMBLER__

#define SYSTEM_WRITE 1
#define SYSTEM_EXIT 231
#define CODE_FOR_42 0xb8, 42, 0, 0, 0, 0xc3
#define PUBLISH_CODE(at) __asm__ volatile("" : : "r"(at) : "memory")

static inline __attribute__((always_inline)) void system_call(long number, long a, long b, long c) {
  __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
}

#else

#define R_NONE R_X86_64_NONE
#define NARROW_BITS 32

.macro result number
  mov $\number, %eax
.endm

.macro add_result number
  add $\number, %eax
.endm

.macro equals value
  movabs $\value, %rcx
  cmp %rcx, %rax
  sete %al
  movzbl %al, %eax
.endm

.macro fetch offset
  mov \offset(%rax), %eax
.endm

.macro call_result
  call *%rax
.endm

.macro near_address place
  lea \place(%rip), %rax
.endm

.macro narrow_address name
  mov $\name, %eax
.endm

.macro slot_address name
  /* `push name@GOTPCREL(%rip)`, which newer assemblers would mark as relaxable. */
  .byte 0xff, 0x35
  .long \name@GOTPCREL - 4
  pop %rax
.endm

.macro patched_address place
  movabs $\place, %rax
.endm

.macro load_pointer place
  mov \place(%rip), %rax
.endm

.macro load_byte place
  movzbl \place(%rip), %eax
.endm

.macro open_frame
  push %rbx
  push %r12
  push %r15
  xor %ebx, %ebx
.endm

.macro digit
  lea (%rax,%rbx,4), %ebx
.endm

.macro close_frame
  mov %ebx, %eax
  pop %r15
  pop %r12
  pop %rbx
  ret
.endm

.macro exit_with status
  mov $\status, %edi
  mov $231, %eax
  syscall
.endm

.macro boot stack, function
  mov $\stack, %esp
  call \function
.endm

.macro trap
  int3
.endm

#endif
