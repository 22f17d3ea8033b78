/* What the specs of this folder share. They bring their own start-up code, since one object for a
   later architecture would let the linker use that architecture's instructions. */

.syntax unified
.section .note.GNU-stack, "", %progbits
.text

.macro function state, name
  .\state
  .balign 4
  .globl \name
  .type \name, %function
\name:
.endm

/* Appends r0 to r4, as a digit in base 4. */
.macro digit
  lsls r4, r4, 2
  adds r4, r4, r0
.endm

.macro exit_with register
  movs r0, \register
  movs r7, 248
  svc 0
.endm
