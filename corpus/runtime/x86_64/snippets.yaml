# The code from which `linkspec fuzz` builds links. See linkspec/generate/snippets.py.
# The result is %rax, and the cursor %rbx.

word: .quad
macros:
  show: or $' ',%al; mov %al,(%rbx); inc %rbx
function:
  returning: mov $'{tag}',%eax; ret
  tag_bit: 8
  resolver: 'lea 1f(%rip),%rax; ret; 1: '
  resolver_size: 8
showing:
  open: sub $248,%rsp; mov %rsp,%rbx
  close:
  - 'mov %rbx,%rdx; sub %rsp,%rdx; mov %rsp,%rsi; mov $1,%edi; mov $1,%eax; syscall  # write'
  - add $248,%rsp; xor %eax,%eax; ret
  subtract: sub ${addend},%rax
  call: call *%rax
  load: mov (%rax),%al
  digit: and $7,%al; or $'0',%al
  unless_zero: 'test %rax,%rax; jz 3f; {read}; 3:'
idle:
  number: mov ${n},%edx
  slot: push {s}@GOTPCREL(%rip)
  read: mov {s}(%rip),%cl
# glibc keeps each module's block in a vector at %fs:8.
tls_get_addr: mov (%rdi),%rax; shl $4,%rax; add %fs:8,%rax; mov (%rax),%rax; add 8(%rdi),%rax; ret

addends: [0, 0, 0, 1, -1, 8]
numbers: [1, 0, 0x7f, 0xff, 0x100, 0x7fff, 0xffff, 0x10000,
  0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0x10000000000, -1, -0x80000000, -0x80000001]
places:
  large: [.ldata, awl, progbits]
themes:
  copies: {ways: [lea]}
  patching: {ways: [immediate-64, pointer-constant]}
  numbers: {ways: [unsigned-32, signed-32, number-16, number-8, number-call]}

ways:
  call: {to: function, gives: tag, odds: usual, code: 'call {s}@PLT'}
  got: {to: plain, odds: usual, code: 'mov {s}@GOTPCREL(%rip),%rax'}
  initial-exec: {to: tls, code: 'mov {s}@gottpoff(%rip),%rax; add %fs:0,%rax'}
  call-got: {to: function, gives: tag, code: 'call *{s}@GOTPCREL(%rip)'}
  jump-got: {to: function, gives: tag, code: 'jmp 2f; 1: jmp *{s}@GOTPCREL(%rip); 2: call 1b'}
  call-large: {to: function, gives: tag,
    code: 'lea _GLOBAL_OFFSET_TABLE_(%rip),%rcx; movabs ${s}@PLTOFF,%rax; add %rcx,%rax; call *%rax'}
  got-high-register: {to: plain, code: 'mov {s}@GOTPCREL(%rip),%r9; mov %r9,%rax'}
  got-add: {to: plain, code: 'xor %eax,%eax; add {s}@GOTPCREL(%rip),%rax'}
  got-push: {to: plain, code: 'push {s}@GOTPCREL(%rip); pop %rax'}
  got-upper-half: {to: placed, gives: nothing, odds: rare, code: 'mov {s}@GOTPCREL+4(%rip),%eax'}
  # For a local symbol, GNU as would ask for the section's slot, plus an offset.
  got-large: {to: plain, for_local: got,
    code: 'lea _GLOBAL_OFFSET_TABLE_(%rip),%rcx; movabs ${s}@GOT,%rax; mov (%rcx,%rax),%rax'}
  pointer: {to: plain, odds: usual,
    code: '.pushsection .data; .balign 8; 1: .quad {sa}; .popsection; mov 1b(%rip),%rax'}
  pointer-unaligned: {to: plain,
    code: '.pushsection .data; .byte 0; 1: .quad {sa}; .popsection; mov 1b(%rip),%rax'}
  pointer-relro: {to: plain,
    code: '.pushsection .data.rel.ro,"aw"; .balign 8; 1: .quad {sa}; .popsection; mov 1b(%rip),%rax'}
  none: {to: placed, gives: nothing, odds: rare, code: '.reloc ., R_X86_64_NONE, {s}; nop'}
  lea: {to: placed, reach: near, odds: usual, code: 'lea {sa}(%rip),%rax'}
  got-offset: {to: placed, reach: near, odds: rare,
    code: 'lea _GLOBAL_OFFSET_TABLE_(%rip),%rcx; movabs ${s}@GOTOFF,%rax; add %rcx,%rax'}
  # Within the symbol's own section the assembler would resolve this itself, even if it is weak.
  distance-64: {to: placed, reach: near,
    code: '.pushsection .rodata.far,"a"; 1: .quad {sa}-.; .popsection; lea 1b(%rip),%rax; add (%rax),%rax'}
  size: {to: variable, reach: near, gives: nothing, odds: rare, code: 'mov ${s}@SIZE,%eax'}
  unsigned-32: {to: plain, reach: fixed, odds: usual, code: 'mov ${sa},%eax'}
  signed-32: {to: plain, reach: fixed, odds: usual, code: 'mov ${sa},%rax'}
  immediate-64: {to: plain, reach: fixed, code: 'movabs ${sa},%rax'}
  pointer-constant: {to: plain, reach: fixed,
    code: '.pushsection .rodata; .balign 8; 1: .quad {sa}; .popsection; mov 1b(%rip),%rax'}
  number-16: {to: number, reach: fixed, code: 'mov ${sa},%ax'}
  number-8: {to: number, reach: fixed, code: 'mov ${sa},%al'}
  number-distance: {to: number, reach: fixed, code: 'lea {sa}(%rip),%rax'}
  number-call: {to: number, reach: fixed, gives: nothing, code: 'jmp 1f; call {s}; 1:'}
  local-exec: {to: tls, reach: program, code: 'mov %fs:0,%rax; lea {sa}@tpoff(%rax),%rax'}
  initial-exec-add: {to: tls, code: 'mov %fs:0,%rax; add {s}@gottpoff(%rip),%rax'}
  initial-exec-r12: {to: tls, code: 'mov %fs:0,%r12; add {s}@gottpoff(%rip),%r12; mov %r12,%rax'}
  general-dynamic: {to: tls, odds: usual,
    code: 'data16 lea {s}@tlsgd(%rip),%rdi; .word 0x6666; rex64 call __tls_get_addr@PLT'}
  general-dynamic-got: {to: tls,
    code: 'data16 lea {s}@tlsgd(%rip),%rdi; .byte 0x66; rex64 call *__tls_get_addr@GOTPCREL(%rip)'}
  local-dynamic: {to: tls, reach: near,
    code: 'lea {s}@tlsld(%rip),%rdi; call __tls_get_addr@PLT; lea {sa}@dtpoff(%rax),%rax'}
  descriptor: {to: tls, code: 'lea {s}@tlsdesc(%rip),%rax; call *{s}@tlscall(%rax); add %fs:0,%rax'}
  descriptor-high-register: {to: tls,
    code: 'lea {s}@tlsdesc(%rip),%r9; mov %r9,%rax; call *{s}@tlscall(%rax); add %fs:0,%rax'}
