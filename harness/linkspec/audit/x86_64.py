"""x86-64, as the audit sees it."""

from linkspec.audit import x86_64_decode, x86_64_rewrites, x86_64_stubs
from linkspec.audit.cpu import Cpu

X86_64 = Cpu(
    window=x86_64_rewrites.window,
    is_branch=x86_64_rewrites.is_branch,
    read_rewritten=x86_64_rewrites.read_rewritten,
    stub_at=x86_64_stubs.stub_at,
    jump_slots=x86_64_stubs.jump_slots,
    check_lazy_path=x86_64_stubs.check_lazy_path,
    is_padding=x86_64_stubs.is_padding,
    instruction_span=x86_64_decode.instruction_span,
    disassemble=x86_64_decode.disassemble,
)
