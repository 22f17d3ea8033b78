# The code from which `linkspec fuzz` builds links. See linkspec/generate/snippets.py.
# The result is a0, and the cursor s1.

assembler_options: [--traditional-format, -march=rv64gc, -mabi=lp64d]
word: .quad
macros:
  show: ori a0,a0,32; sb a0,(s1); addi s1,s1,1
function:
  enter: ['addi sp,sp,-16; sd ra,(sp)']
  leave: ['ld ra,(sp); addi sp,sp,16; ret']
  align: 2
  returning: li a0,'{tag}'; ret  # No tag is small enough for the short form.
  tag_bit: 20
  resolver: 'lla a0,1f; ret; 1: '
  resolver_size: 10
showing:
  open: mv s2,ra; addi sp,sp,-256; mv s1,sp
  close:
  - 'li a0,1; mv a1,sp; sub a2,s1,sp; li a7,64; ecall  # write'
  - addi sp,sp,256; li a0,0; jr s2
  subtract: li a1,{addend}; sub a0,a0,a1
  call: jalr a0
  load: lbu a0,(a0)
  digit: andi a0,a0,7; ori a0,a0,'0'
  unless_zero: 'beqz a0,3f; {read}; 3:'
idle:
  number: li t0,{n}
  slot: '9: auipc t0,%got_pcrel_hi({s}); ld t0,%pcrel_lo(9b)(t0)'
  read: lbu t0,{s}
# glibc keeps each module's block in a vector at -16(tp). Offsets count from 0x800 into a block.
tls_get_addr: ld a1,(a0); ld a2,8(a0); ld a0,-16(tp); slli a1,a1,4; add a0,a0,a1; ld a0,(a0);
  add a0,a0,a2; li a1,0x800; add a0,a0,a1; ret

# The low half is signed, so the high half changes at 0x800.
addends: [0, 0, 0, 1, -1, 8, 0x7ff, 0x800, -0x801]
numbers: [1, 0, 0x7ff, 0x800, 0xfff, 0x1f7ff, 0x1f800, 0x7ffff7ff, 0x7ffff800, 0xffffffff,
  0x100000000, -1, -0x800, -0x801, -0x80000800, -0x80000801]
places:
  small: [.sdata, aw, progbits]
  small-constant: [.srodata, a, progbits]
  small-zeros: [.sbss, aw, nobits]
fragments:
  gap: .text; li t0,'{tag}'; .skip 0x7c0
  small-gap: .section .sdata,"aw"; .fill 0x7f0,1,'{tag}'
  label-distances: |-
    .text; 1: li t0,'{tag}'; call 1b; .balign 16; tail 1b; 2: ret
    .section .rodata; .ascii "spans {tag}"; .byte 2b-1b; .2byte 2b-1b; .4byte 2b-1b; .8byte 2b-1b
  shrinking-frame: |-
    .text; 1: .cfi_startproc; li t0,'{tag}'; call 1b; .cfi_def_cfa_offset 16
    .rept 9; call 1b; .endr; .cfi_def_cfa_offset 0; ret; .cfi_endproc
themes:
  copies: {ways: [lla]}
  patching: {ways: [pointer-constant]}
  numbers: {ways: [lui, lui, number-word, number-call]}
  frames: {fragments: [shrinking-frame]}
  alignment: {fragments: [label-distances], ways: [call-then-align]}
  # JAL reaches 1 MiB, and C.J 2 KiB. A call that is shortened to either must still reach.
  distances:
    weight: 5
    names: [fn1, fn2, fn3]
    places: [orphan, '']
    fragments: [gap, label-distances]
    options: [--section-start=.code=0x110000, --section-start=.code=0x111000,
      --section-start=.code=0x40000000]
    is_for_libraries: false
    ways: [call, tail, tail, call-then-align, jal]
    outputs: [program, program, pie]
  # gp reaches 2 KiB each way.
  small-data:
    weight: 5
    names: [var1, var2, var3]
    places: [small, small, small-zeros, small-constant]
    fragments: [small-gap]
    options: [--relax-gp, --no-relax-gp]
    is_for_libraries: false
    ways: [lla, lui, lui-load, load, lui-store, store]
    outputs: [program]

ways:
  call: {to: function, gives: tag, odds: usual, code: 'call {s}@plt'}
  got: {to: plain, odds: usual, code: '1: auipc a0,%got_pcrel_hi({s}); ld a0,%pcrel_lo(1b)(a0)'}
  initial-exec: {to: tls, code: 'la.tls.ie a0,{s}; add a0,a0,tp'}
  tail: {to: function, gives: tag, code: 'lla ra,1f; tail {s}@plt; 1:'}
  call-then-align: {to: function, gives: tag, code: 'call {s}@plt; .balign 16'}
  call-unrelaxed: {to: function, gives: tag,
    code: '.option push; .option norelax; call {s}@plt; .option pop'}
  got-apart: {to: plain, code: '1: auipc a1,%got_pcrel_hi({s}); li a0,1; ld a0,%pcrel_lo(1b)(a1)'}
  pointer: {to: plain, odds: usual,
    code: '.pushsection .data; .balign 8; 1: .quad {sa}; .popsection; ld a0,1b'}
  pointer-unaligned: {to: plain, code: '.pushsection .data; .byte 0; 1: .quad {sa}; .popsection; ld a0,1b'}
  pointer-relro: {to: plain,
    code: '.pushsection .data.rel.ro,"aw"; .balign 8; 1: .quad {sa}; .popsection; ld a0,1b'}
  none: {to: placed, gives: nothing, odds: rare, code: '.reloc ., R_RISCV_NONE, {s}; nop'}
  lla: {to: placed, reach: near, odds: usual, code: 'lla a0,{sa}'}
  low-half-first: {to: placed, reach: near,
    code: 'j 2f; 1: addi a0,a0,%pcrel_lo(2f); j 4f; 2: auipc a0,%pcrel_hi({sa}); j 1b; 4:'}
  two-low-halves: {to: placed, reach: near,
    code: '1: auipc a1,%pcrel_hi({sa}); addi a2,a1,%pcrel_lo(1b); addi a0,a1,%pcrel_lo(1b)'}
  load: {to: variable, reach: near, gives: tag, code: 'lbu a0,{s}'}
  store: {to: variable, reach: near, gives: nothing, code: 'j 1f; sb a0,{sa},a1; 1:'}
  jal: {to: function, reach: near, gives: tag, odds: rare, code: 'jal {s}'}
  distance-32: {to: placed, reach: near, odds: rare,
    code: '.pushsection .rodata.far,"a"; 1: .long {sa}-.; .popsection; lla a0,1b; lw a1,(a0); add a0,a0,a1'}
  lui: {to: plain, reach: fixed, odds: usual, code: 'lui a0,%hi({sa}); addi a0,a0,%lo({sa})'}
  lui-load: {to: variable, reach: fixed, gives: tag, code: 'lui a1,%hi({s}); lbu a0,%lo({s})(a1)'}
  lui-store: {to: variable, reach: fixed, gives: nothing,
    code: 'j 1f; lui a1,%hi({sa}); sb a0,%lo({sa})(a1); 1:'}
  pointer-constant: {to: plain, reach: fixed,
    code: '.pushsection .rodata; .balign 8; 1: .quad {sa}; .popsection; ld a0,1b'}
  number-word: {to: number, reach: fixed,
    code: '.pushsection .rodata; .balign 4; 1: .long {sa}; .popsection; lw a0,1b'}
  number-call: {to: number, reach: fixed, gives: nothing, odds: rare, code: 'j 1f; call {s}; 1:'}
  local-exec: {to: tls, reach: program,
    code: 'lui a0,%tprel_hi({sa}); add a0,a0,tp,%tprel_add({sa}); addi a0,a0,%tprel_lo({sa})'}
  local-exec-load: {to: tls, reach: program, gives: tag,
    code: 'lui a1,%tprel_hi({s}); add a1,a1,tp,%tprel_add({s}); lbu a0,%tprel_lo({s})(a1)'}
  local-exec-store: {to: tls, reach: program, gives: nothing,
    code: 'j 1f; lui a1,%tprel_hi({s}); add a1,a1,tp,%tprel_add({s}); sb a0,%tprel_lo({s})(a1); 1:'}
  general-dynamic: {to: tls, odds: usual, code: 'la.tls.gd a0,{s}; call __tls_get_addr@plt'}
