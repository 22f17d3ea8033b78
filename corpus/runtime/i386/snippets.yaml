# The code from which `linkspec fuzz` builds links. See linkspec/generate/snippets.py.
# The result is %eax, and the cursor %esi. Code that needs the GOT's address puts it in %ebx first.

word: .long
macros:
  show: or $' ',%al; mov %al,(%esi); inc %esi
  find_got: 'call 9f; 9: pop %ebx; add $_GLOBAL_OFFSET_TABLE_+(.-9b),%ebx'
function:
  returning: mov $'{tag}',%eax; ret
  tag_bit: 8
  resolver: 'call 1f; 1: pop %eax; add $5,%eax; ret; '
  resolver_size: 10
showing:
  open: sub $252,%esp; mov %esp,%esi
  close:
  - 'mov %esi,%edx; sub %esp,%edx; mov %esp,%ecx; mov $1,%ebx; mov $4,%eax; int $0x80  # write'
  - add $252,%esp; xor %eax,%eax; ret
  subtract: sub ${addend},%eax
  call: call *%eax
  load: mov (%eax),%al
  digit: and $7,%al; or $'0',%al
  unless_zero: 'test %eax,%eax; jz 3f; {read}; 3:'
idle:
  number: mov ${n},%edx
  slot: push {s}@GOT(%ebx)
  read: 'call 9f; 9: pop %ecx; add $_GLOBAL_OFFSET_TABLE_+(.-9b),%ecx; mov {s}@GOTOFF(%ecx),%cl'
# glibc keeps each module's block in a vector at %gs:4.
tls_get_addr: mov (%eax),%ecx; mov %gs:4,%edx; mov 4(%eax),%eax; add (%edx,%ecx,8),%eax; ret

# An addend is kept in the field, where a linker must read all of it, and with its sign.
addends: [0, 0, 0, 1, -1, 8, -0x80, 0x7f]
numbers: [1, 0, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0xffff, 0x10000,
  0x7fffffff, 0x80000000, -1, -0x80, -0x81, -0x8000, -0x8001]
themes:
  copies: {ways: [immediate]}
  patching: {ways: [immediate, pointer-constant, call-direct]}
  numbers: {ways: [immediate, number-16, number-8, number-call, got]}

ways:
  call: {to: function, gives: tag, odds: usual, code: 'find_got; call {s}@PLT'}
  got: {to: plain, odds: usual, code: 'find_got; mov {s}@GOT(%ebx),%eax'}
  initial-exec: {to: tls, code: 'find_got; mov {s}@gotntpoff(%ebx),%eax; add %gs:0,%eax'}
  call-got: {to: function, gives: tag, code: 'find_got; call *{s}@GOT(%ebx)'}
  jump-got: {to: function, gives: tag, code: 'find_got; jmp 2f; 1: jmp *{s}@GOT(%ebx); 2: call 1b'}
  got-other-base: {to: plain, code: 'find_got; mov %ebx,%ebp; mov {s}@GOT(%ebp),%edx; mov %edx,%eax'}
  got-add: {to: plain, code: 'find_got; xor %eax,%eax; add {s}@GOT(%ebx),%eax'}
  got-push: {to: plain, code: 'find_got; push {s}@GOT(%ebx); pop %eax'}
  got-slot-address: {to: plain, code: 'find_got; lea {s}@GOT(%ebx),%eax; mov (%eax),%eax'}
  pointer: {to: plain, odds: usual,
    code: '.pushsection .data; .balign 4; 1: .long {sa}; .popsection; find_got; mov 1b@GOTOFF(%ebx),%eax'}
  pointer-unaligned: {to: plain,
    code: '.pushsection .data; .byte 0; 1: .long {sa}; .popsection; find_got; mov 1b@GOTOFF(%ebx),%eax'}
  pointer-relro: {to: plain,
    code: '.pushsection .data.rel.ro,"aw"; .balign 4; 1: .long {sa}; .popsection;
      find_got; mov 1b@GOTOFF(%ebx),%eax'}
  none: {to: placed, gives: nothing, odds: rare, code: '.reloc ., R_386_NONE, {s}; nop'}
  got-offset: {to: placed, reach: near, odds: usual, code: 'find_got; lea {sa}@GOTOFF(%ebx),%eax'}
  distance: {to: placed, reach: near,
    code: '.pushsection .rodata.far,"a"; 1: .long {sa}-.; .popsection;
      find_got; lea 1b@GOTOFF(%ebx),%eax; add (%eax),%eax'}
  size: {to: variable, reach: near, gives: nothing, odds: rare, code: 'mov ${s}@SIZE,%eax'}
  call-direct: {to: function, reach: fixed, gives: tag, odds: usual, code: 'call {s}'}
  immediate: {to: plain, reach: fixed, odds: usual, code: 'mov ${sa},%eax'}
  got-without-base: {to: plain, reach: fixed, code: 'mov {s}@GOT,%ecx; mov %ecx,%eax'}
  call-got-without-base: {to: function, reach: fixed, gives: tag, code: 'call *{s}@GOT'}
  pointer-constant: {to: plain, reach: fixed,
    code: '.pushsection .rodata; .balign 4; 1: .long {sa}; .popsection; mov 1b,%eax'}
  number-16: {to: number, reach: fixed, code: 'mov ${sa},%ax'}
  number-8: {to: number, reach: fixed, code: 'mov ${sa},%al'}
  number-call: {to: number, reach: fixed, gives: nothing, code: 'jmp 1f; call {s}; 1:'}
  local-exec: {to: tls, reach: program, code: 'mov %gs:0,%eax; lea {sa}@ntpoff(%eax),%eax'}
  initial-exec-add: {to: tls, code: 'find_got; mov %gs:0,%eax; add {s}@gotntpoff(%ebx),%eax'}
  initial-exec-fixed: {to: tls, reach: fixed, code: 'mov {s}@indntpoff,%eax; add %gs:0,%eax'}
  initial-exec-fixed-add: {to: tls, reach: fixed,
    code: 'mov %gs:0,%ecx; add {s}@indntpoff,%ecx; mov %ecx,%eax'}
  general-dynamic: {to: tls, odds: usual,
    code: 'find_got; lea {s}@tlsgd(,%ebx,1),%eax; call ___tls_get_addr@PLT'}
  general-dynamic-got: {to: tls,
    code: 'find_got; mov %ebx,%edi; lea {s}@tlsgd(%edi),%eax; call *___tls_get_addr@GOT(%edi)'}
  local-dynamic: {to: tls, reach: near,
    code: 'find_got; lea {s}@tlsldm(%ebx),%eax; call ___tls_get_addr@PLT; lea {sa}@dtpoff(%eax),%eax'}
  local-dynamic-got: {to: tls, reach: near,
    code: 'find_got; lea {s}@tlsldm(%ebx),%eax; call *___tls_get_addr@GOT(%ebx);
      lea {sa}@dtpoff(%eax),%eax'}
  descriptor: {to: tls,
    code: 'find_got; lea {s}@tlsdesc(%ebx),%eax; call *{s}@tlscall(%eax); add %gs:0,%eax'}
