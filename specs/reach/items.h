/* What the specs of this folder share. The function `reach` gets at the symbols one, two and three,
   each by its own relocation, and returns the numbers that it finds there as three digits in base 4.
   The usual definitions give 1 2 3, which is 27. A rival's give 2 3 1, which is 45. */

#include "linkspec-cpu.h"

#if __SIZEOF_POINTER__ == 8
#define WIDE 0x123456789a
#else
#define WIDE 0xfedcba90
#endif

.macro declare name, type, binding, visibility
  \binding \name
  .ifnb \visibility
    \visibility \name
  .endif
  .type \name, %\type
.endm

/* A variable's number is 4 bytes in, so that addends count. */
.macro word name, number
  .balign 4
\name: .long 0, \number
  .size \name, 8
.endm

.macro variable name, number, binding, visibility
  .pushsection .data
  declare \name, object, \binding, \visibility
  word \name, \number
  .popsection
.endm

.macro thread_local name, number, binding, visibility
  .pushsection .tdata, "awT", %progbits
  declare \name, tls_object, \binding, \visibility
  word \name, \number
  .popsection
.endm

.macro function name, number, binding, visibility
  .pushsection .text.items, "ax", %progbits
  declare \name, function, \binding, \visibility
\name: result \number
  ret
  .size \name, . - \name
  .popsection
.endm

.macro indirect name, number, binding, visibility
  function \name\()_chosen, \number, .local
  .pushsection .text.items, "ax", %progbits
  declare \name, gnu_indirect_function, \binding, \visibility
\name: near_address \name\()_chosen
  ret
  .size \name, . - \name
  .popsection
.endm

.macro usual kind, binding, visibility
  \kind one, 1, \binding, \visibility
  \kind two, 2, \binding, \visibility
  \kind three, 3, \binding, \visibility
.endm

.macro rival kind, binding, visibility
  \kind one, 2, \binding, \visibility
  \kind two, 3, \binding, \visibility
  \kind three, 1, \binding, \visibility
.endm

.macro begin
  .text
  declare reach, function, .globl
reach: open_frame
.endm

.macro finish
  close_frame
  .size reach, . - reach
.endm

.section .note.GNU-stack, "", %progbits
