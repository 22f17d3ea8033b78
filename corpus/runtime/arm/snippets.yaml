# The code from which `linkspec fuzz` builds links. See linkspec/generate/snippets.py.
# The result is r0, and the cursor r4. The code is Arm's, but some snippets switch to Thumb.
# A word in the code follows a branch over it.

word: .long
preamble: .arch armv7-a; .syntax unified; .eabi_attribute Tag_ABI_VFP_args, 1
macros:
  ret: bx lr
  show: orr r0,r0,#32; strb r0,[r4],#1
  add_tp: mrc p15,0,r1,c13,c0,3; add r0,r0,r1
function:
  enter: ['push {r3,lr}']
  leave: ['pop {r3,pc}']
  align: 4
  returning: mov r0,#'{tag}'; bx lr
  tag_bit: 0
  resolver: 'mov r0,pc; bx lr; '
  resolver_size: 8
showing:
  open: mov r5,lr; sub sp,sp,#256; mov r4,sp
  close:
  - mov r0,#1; mov r1,sp; sub r2,r4,r1; mov r7,#4; svc 0  @ write
  - add sp,sp,#256; mov r0,#0; bx r5
  subtract: ldr r1,[pc]; b .+8; .long {addend}; sub r0,r0,r1
  call: blx r0
  load: ldrb r0,[r0]
  digit: and r0,r0,#7; orr r0,r0,#'0'
  unless_zero: 'cmp r0,#0; beq 3f; {read}; 3:'
idle:
  number: movw r3,#{n}
  slot: b .+8; .long {s}(GOT)
  read: 'ldr r3,[pc]; b 9f; .long {s}-(9f+8); 9: ldrb r3,[pc,r3]'
# glibc keeps each module's block in a vector, to which the thread pointer's first word leads.
tls_get_addr: ldr r1,[r0]; ldr r2,[r0,#4]; mrc p15,0,r0,c13,c0,3; ldr r0,[r0]; ldr r0,[r0,r1,lsl 3];
  add r0,r0,r2; bx lr

# An addend is kept in the field, where MOVW and MOVT have it as a signed number of 16 bits.
addends: [0, 0, 0, 1, -1, 8, -0x8000, 0x7fff]
numbers: [1, 0, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0xffff, 0x10000,
  0x7fffffff, 0x80000000, -1, -0x80, -0x81, -0x8000, -0x8001]
fragments:
  gap: .text; mov r3,#'{tag}'; .skip 0x7fc0
themes:
  copies: {ways: [moves, literal]}
  patching: {ways: [literal, pointer-constant]}
  numbers: {ways: [moves, literal, number-16, number-8, got]}
  # Arm's BL reaches 32 MiB, Thumb's 16 MiB, and Thumb's conditional branch 1 MiB.
  distances:
    weight: 6
    names: [fn1, fn2, fn3]
    places: [orphan]
    fragments: [gap]
    options: [--section-start=.code=0x200000, --section-start=.code=0x1010000,
      --section-start=.code=0x2010000, --section-start=.code=0x40000000]
    is_for_libraries: false
    ways: [call, jump, thumb-call, thumb-jump, thumb-branch-if]
    outputs: [program, program, pie]

ways:
  call: {to: function, gives: tag, odds: usual, code: 'bl {s}'}
  got: {to: plain, odds: usual,
    code: 'ldr r0,[pc]; b 1f; .long {s}(GOT_PREL)-12; 1: ldr r0,[pc,r0]'}
  initial-exec: {to: tls,
    code: 'ldr r0,[pc]; b 1f; .long {s}(gottpoff)-12; 1: ldr r0,[pc,r0]; add_tp'}
  jump: {to: function, gives: tag, code: 'mov lr,pc; b {s}'}
  call-if: {to: function, gives: tag, code: 'cmp r0,r0; bleq {s}'}
  # Each of these goes into Thumb state, and comes back.
  thumb-call: {to: function, gives: tag, odds: usual,
    code: 'blx 1f; b 2f; .thumb; 1: push {{r3,lr}}; bl {s}; pop {{r3,pc}}; .arm; 2:'}
  thumb-jump: {to: function, gives: tag, code: 'blx 1f; b 2f; .thumb; 1: b.w {s}; .arm; 2:'}
  thumb-branch-if: {to: function, reach: near, gives: tag, odds: rare,
    code: 'blx 1f; b 2f; .thumb; 1: cmp r0,r0; beq.w {s}; nop; .arm; 2:'}
  got-from-origin: {to: plain,
    code: 'ldrd r0,r1,[pc]; b 1f; .long {s}(GOT), _GLOBAL_OFFSET_TABLE_-(1f+8);
      1: add r1,pc,r1; ldr r0,[r1,r0]'}
  pointer: {to: plain, odds: usual,
    code: '.pushsection .data; .balign 4; 2: .long {sa}; .popsection;
      ldr r0,[pc]; b 1f; .long 2b-(1f+8); 1: ldr r0,[pc,r0]'}
  pointer-unaligned: {to: plain,
    code: '.pushsection .data; .byte 0; 2: .long {sa}; .popsection;
      ldr r0,[pc]; b 1f; .long 2b-(1f+8); 1: ldr r0,[pc,r0]'}
  pointer-relro: {to: plain,
    code: '.pushsection .data.rel.ro,"aw"; .balign 4; 2: .long {sa}; .popsection;
      ldr r0,[pc]; b 1f; .long 2b-(1f+8); 1: ldr r0,[pc,r0]'}
  none: {to: placed, gives: nothing, odds: rare, code: '.reloc ., R_ARM_NONE, {s}; nop'}
  distance: {to: placed, reach: near, odds: usual,
    code: 'ldr r0,[pc]; b 1f; .long {sa}-(1f+8); 1: add r0,pc,r0'}
  got-offset: {to: variable, reach: near,
    code: 'ldrd r0,r1,[pc]; b 1f; .long {s}(GOTOFF), _GLOBAL_OFFSET_TABLE_-(1f+8);
      1: add r1,pc,r1; add r0,r1,r0'}
  distance-moves: {to: placed, reach: near,
    code: 'movw r0,#:lower16:{s}-(1f+8); movt r0,#:upper16:{s}-(1f+8); 1: add r0,pc,r0',
    gives: nothing}
  literal: {to: plain, reach: fixed, odds: usual, code: 'ldr r0,[pc]; b 1f; .long {sa}; 1:'}
  moves: {to: plain, reach: fixed, odds: usual, code: 'movw r0,#:lower16:{sa}; movt r0,#:upper16:{sa}'}
  thumb-moves: {to: plain, reach: fixed,
    code: 'blx 1f; b 2f; .thumb; 1: movw r0,#:lower16:{sa}; movt r0,#:upper16:{sa}; bx lr; nop; .arm; 2:'}
  pointer-constant: {to: plain, reach: fixed,
    code: '.pushsection .rodata; .balign 4; 2: .long {sa}; .popsection;
      ldr r0,[pc]; b 1f; .long 2b; 1: ldr r0,[r0]'}
  number-16: {to: number, reach: fixed, odds: rare, gives: nothing,
    code: 'ldrh r0,[pc]; b 1f; .short {sa},0; 1:'}
  number-8: {to: number, reach: fixed, odds: rare, gives: nothing,
    code: 'ldrb r0,[pc]; b 1f; .byte {sa},0,0,0; 1:'}
  local-exec: {to: tls, reach: program, code: 'ldr r0,[pc]; b 1f; .long {s}(tpoff); 1: add_tp'}
  general-dynamic: {to: tls, odds: usual,
    code: 'ldr r0,[pc]; b 1f; .long {s}(tlsgd)-12; 1: add r0,pc,r0; bl __tls_get_addr'}
  local-dynamic: {to: tls, reach: near,
    code: 'ldr r0,[pc]; b 1f; .long {s}(tlsldm)-12; 1: add r0,pc,r0; bl __tls_get_addr;
      ldr r1,[pc]; b 2f; .long {s}(tlsldo); 2: add r0,r0,r1'}
