title: A search for a function finds its record, though an empty function starts at the same address
rule: unwind.search-table
arch: x86_64
runtime: libc
cflags: -Wa,--noexecstack
sources:
  main.cc: |
    extern "C" void pass(void (*)());
    int main() { try { pass([] { throw 42; }); } catch (int thrown) { return thrown; } }
  pass.s: |
    # A compiler writes such a function for a body that is only __builtin_unreachable().
    never: .cfi_startproc; .cfi_endproc
    .globl pass
    pass: .cfi_startproc
      push %rax; .cfi_adjust_cfa_offset 8
      call *%rdi
      pop %rax; .cfi_adjust_cfa_offset -8
      ret
    .cfi_endproc
link:
  app: -pie --eh-frame-hdr main.o pass.o
run:
  exit: 42
