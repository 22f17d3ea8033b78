/* The macros of portable specs, for i386. A spec includes this file as "linkspec-cpu.h". Every
   CPU's file defines the same names, and docs/cpus.md describes them. The result is %eax.
   A frame has the GOT's address in %ebx, and may use %edi. */

#ifndef __ASSEMBLER__

#define SYSTEM_WRITE 4
#define SYSTEM_EXIT 252
#define CODE_FOR_42 0xb8, 42, 0, 0, 0, 0xc3
#define PUBLISH_CODE(at) __asm__ volatile("" : : "r"(at) : "memory")

static inline __attribute__((always_inline)) void system_call(long number, long a, long b, long c) {
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
}

#else

#define R_NONE R_386_NONE
#define NARROW_BITS 16

.macro find_got register
  call .Lhere\@
.Lhere\@: pop \register
  add $_GLOBAL_OFFSET_TABLE_+(.-.Lhere\@), \register
.endm

.macro result number
  mov $\number, %eax
.endm

.macro add_result number
  add $\number, %eax
.endm

.macro equals value
  cmp $\value, %eax
  sete %al
  movzbl %al, %eax
.endm

.macro fetch offset
  mov \offset(%eax), %eax
.endm

.macro call_result
  call *%eax
.endm

.macro near_address place
  call .Lhere\@
.Lhere\@: pop %eax
  add $\place-.Lhere\@, %eax
.endm

.macro narrow_address name
  xor %eax, %eax
  mov $\name, %ax
.endm

.macro slot_address name
  find_got %eax
  push \name@GOT(%eax)
  pop %eax
.endm

.macro patched_address place
  mov $\place, %eax
.endm

.macro load_pointer place
  near_address \place
  fetch 0
.endm

.macro load_byte place
  movzbl \place, %eax
.endm

.macro open_frame
  push %ebx
  push %esi
  push %edi
  find_got %ebx
  xor %esi, %esi
.endm

.macro digit
  lea (%eax,%esi,4), %esi
.endm

.macro close_frame
  mov %esi, %eax
  pop %edi
  pop %esi
  pop %ebx
  ret
.endm

.macro exit_with status
  mov $\status, %ebx
  mov $252, %eax
  int $0x80
.endm

.macro boot stack, function
  mov $\stack, %esp
  call \function
.endm

.macro trap
  int3
.endm

#endif
