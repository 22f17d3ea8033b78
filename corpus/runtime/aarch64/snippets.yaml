# The code from which `linkspec fuzz` builds links. See linkspec/generate/snippets.py.
# The result is x0, and the cursor x19.

word: .quad
macros:
  show: orr w0,w0,32; strb w0,[x19],1
  add_tp: mrs x1,tpidr_el0; add x0,x1,x0
function:
  enter: ['str x30,[sp,-16]!']
  leave: ['ldr x30,[sp],16; ret']
  returning: mov w0,'{tag}'; ret
  tag_bit: 5
  resolver: 'adr x0,1f; ret; 1: '
  resolver_size: 8
showing:
  open: mov x20,x30; sub sp,sp,256; mov x19,sp
  close:
  - mov x0,1; mov x1,sp; sub x2,x19,x1; mov x8,64; svc 0  // write
  - add sp,sp,256; mov w0,0; ret x20
  subtract: mov x1,{addend}; sub x0,x0,x1
  call: blr x0
  load: ldrb w0,[x0]
  digit: and w0,w0,7; orr w0,w0,'0'
  unless_zero: 'cbz x0,3f; {read}; 3:'
idle:
  number: mov w9,{n}
  slot: adrp x9,:got:{s}; ldr x10,[x9,:got_lo12:{s}]
  read: adrp x9,{s}; ldrb w9,[x9,:lo12:{s}]
# glibc keeps each module's block in a vector, to which the thread pointer's first word leads.
tls_get_addr: ldp x1,x2,[x0]; mrs x0,tpidr_el0; ldr x0,[x0]; lsl x1,x1,4; ldr x0,[x0,x1]; add x0,x0,x2; ret

# These addends move an address into another page than that of its symbol.
addends: [0, 0, 0, 1, -1, 8, 0xfff, 0x1000]
numbers: [1, 0, 0xfff, 0x1000, 0x7fff, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff,
  0x100000000, 0x10000000000, -1, -0x10000, -0x10001, -0x80000000, -0x80000001]
fragments:
  gap: .text; mov w9,'{tag}'; .skip 0x7fc0
themes:
  copies: {ways: [page]}
  patching: {ways: [pointer-constant, literal]}
  numbers: {ways: [number-16, number-signed, number-32, number-word, number-call]}
  # BL reaches 128 MiB, a conditional branch 1 MiB, and a test of a bit 32 KiB.
  distances:
    weight: 6
    names: [fn1, fn2, fn3]
    places: [orphan]
    fragments: [gap]
    options: [--section-start=.code=0x500000, --section-start=.code=0x8400000,
      --section-start=.code=0x8410000, --section-start=.code=0x40000000]
    is_for_libraries: false
    ways: [call, call, jump, jump, branch-if-zero, branch-on-bit]
    outputs: [program, program, pie]
  errata:
    names: [var1]
    options: [--fix-cortex-a53-843419]
    ways: [load-at-end-of-page]
    outputs: [program, pie]

ways:
  call: {to: function, gives: tag, odds: usual, code: 'bl {s}'}
  # For a local symbol, GNU as would ask for the section's slot, plus an offset.
  got: {to: plain, for_local: pointer, odds: usual,
    code: 'adrp x0,:got:{s}; ldr x0,[x0,:got_lo12:{s}]'}
  initial-exec: {to: tls, code: 'adrp x0,:gottprel:{s}; ldr x0,[x0,:gottprel_lo12:{s}]; add_tp'}
  jump: {to: function, gives: tag, code: 'adr x30,1f; b {s}; 1:'}
  got-two-registers: {to: plain, for_local: pointer,
    code: 'adrp x9,:got:{s}; ldr x0,[x9,:got_lo12:{s}]'}
  got-apart: {to: plain, for_local: pointer,
    code: 'adrp x0,:got:{s}; mov x9,1; ldr x0,[x0,:got_lo12:{s}]'}
  got-entered-halfway: {to: plain, for_local: pointer, odds: rare,
    code: 'adrp x0,:got:{s}; b 1f; adrp x0,:got:{s}; 1: ldr x0,[x0,:got_lo12:{s}]'}
  got-small: {to: plain, for_local: pointer,
    code: 'adrp x0,_GLOBAL_OFFSET_TABLE_; ldr x0,[x0,:gotpage_lo15:{s}]'}
  got-tiny: {to: plain, for_local: pointer, odds: rare, code: 'ldr x0,:got:{s}'}
  pointer: {to: plain, odds: usual,
    code: '.pushsection .data; .balign 8; 1: .quad {sa}; .popsection; adrp x0,1b; ldr x0,[x0,:lo12:1b]'}
  pointer-unaligned: {to: plain,
    code: '.pushsection .data; .byte 0; 1: .quad {sa}; .popsection;
      adrp x0,1b; add x0,x0,:lo12:1b; ldr x0,[x0]'}
  pointer-relro: {to: plain,
    code: '.pushsection .data.rel.ro,"aw"; .balign 8; 1: .quad {sa}; .popsection;
      adrp x0,1b; ldr x0,[x0,:lo12:1b]'}
  none: {to: placed, gives: nothing, odds: rare, code: '.reloc ., R_AARCH64_NONE, {s}; nop'}
  page: {to: placed, reach: near, odds: usual, code: 'adrp x0,{sa}; add x0,x0,:lo12:{sa}'}
  page-apart: {to: placed, reach: near, code: 'adrp x9,{sa}; mov x0,1; add x0,x9,:lo12:{sa}'}
  load: {to: variable, reach: near, gives: tag, code: 'adrp x0,{s}; ldrb w0,[x0,:lo12:{s}]'}
  load-at-end-of-page: {to: variable, reach: near, gives: tag, odds: rare,
    code: 'b 1f; .balign 4096; .skip 4088; 1: adrp x0,{s}; ldr x1,[sp]; ldrb w0,[x0,:lo12:{s}]'}
  load-scaled: {to: variable, reach: near, gives: nothing, odds: rare,
    code: 'b 1f; adrp x0,{sa}; ldr x0,[x0,:lo12:{sa}]; 1:'}
  tiny: {to: placed, reach: near, odds: rare, code: 'adr x0,{sa}'}
  branch-if-zero: {to: function, reach: near, gives: tag, odds: rare, code: 'adr x30,1f; cbz xzr,{s}; 1:'}
  branch-on-bit: {to: function, reach: near, gives: tag, odds: rare, code: 'adr x30,1f; tbz xzr,0,{s}; 1:'}
  distance-32: {to: placed, reach: near,
    code: '.pushsection .rodata.far,"a"; 1: .long {sa}-.; .popsection;
      adrp x0,1b; add x0,x0,:lo12:1b; ldrsw x1,[x0]; add x0,x0,x1'}
  moves: {to: plain, reach: fixed, odds: usual,
    code: 'movz x0,:abs_g3:{sa}; movk x0,:abs_g2_nc:{sa}; movk x0,:abs_g1_nc:{sa}; movk x0,:abs_g0_nc:{sa}'}
  literal: {to: plain, reach: fixed, code: 'ldr x0,1f; b 2f; .balign 8; 1: .quad {sa}; 2:'}
  pointer-constant: {to: plain, reach: fixed,
    code: '.pushsection .rodata; .balign 8; 1: .quad {sa}; .popsection; adrp x0,1b; ldr x0,[x0,:lo12:1b]'}
  number-16: {to: number, reach: fixed, code: 'movz x0,:abs_g0:{sa}'}
  number-signed: {to: number, reach: fixed, code: 'movz x0,:abs_g0_s:{sa}'}
  number-32: {to: number, reach: fixed, code: 'movz x0,:abs_g1:{sa}; movk x0,:abs_g0_nc:{sa}'}
  number-word: {to: number, reach: fixed, code: 'ldr w0,1f; b 2f; 1: .long {sa}; 2:'}
  number-page: {to: number, reach: fixed, code: 'adrp x0,{sa}; add x0,x0,:lo12:{sa}'}
  number-call: {to: number, reach: fixed, gives: nothing, odds: rare, code: 'b 1f; bl {s}; 1:'}
  local-exec: {to: tls, reach: program,
    code: 'mrs x0,tpidr_el0; add x0,x0,:tprel_hi12:{sa}; add x0,x0,:tprel_lo12_nc:{sa}'}
  local-exec-moves: {to: tls, reach: program,
    code: 'movz x0,:tprel_g1:{sa}; movk x0,:tprel_g0_nc:{sa}; add_tp'}
  local-exec-load: {to: tls, reach: program, gives: tag,
    code: 'mrs x0,tpidr_el0; add x0,x0,:tprel_hi12:{s}; ldrb w0,[x0,:tprel_lo12_nc:{s}]'}
  initial-exec-x9: {to: tls,
    code: 'adrp x9,:gottprel:{s}; mrs x0,tpidr_el0; ldr x9,[x9,:gottprel_lo12:{s}]; add x0,x0,x9'}
  descriptor: {to: tls, odds: usual,
    code: 'adrp x0,:tlsdesc:{s}; ldr x1,[x0,:tlsdesc_lo12:{s}]; add x0,x0,:tlsdesc_lo12:{s};
      .tlsdesccall {s}; blr x1; add_tp'}
  general-dynamic: {to: tls, odds: rare,
    code: 'adrp x0,:tlsgd:{s}; add x0,x0,:tlsgd_lo12:{s}; bl __tls_get_addr; nop'}
  local-dynamic: {to: tls, reach: near, odds: rare,
    code: 'adrp x0,:tlsldm:{s}; add x0,x0,:tlsldm_lo12_nc:{s}; bl __tls_get_addr; nop;
      add x0,x0,:dtprel_hi12:{sa}; add x0,x0,:dtprel_lo12_nc:{sa}'}
