"""Recognises a retpoline: an indirect jump on x86 whose prediction an attacker cannot steer.

It calls code that replaces the return address with the target, and then returns. The CPU predicts a
return to the call, where an endless loop stops it from speculating any further.
"""

from typing import NamedTuple

from linkmodel.arch.operations import MEMORY, Exchange, Here, Jump, Operation, Popped, Register
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.recover.pattern import Span

_EAX, _R11 = 0, 11
_LOOP = bytes.fromhex("f390 0faee8 ebf9")  # pause; lfence; jmp back
_RETURNS: dict[int, tuple[bytes, tuple[Operation, ...]]] = {
    # mov %r11, (%rsp); ret
    8: (bytes.fromhex("4c891c24 c3"), (Jump(Register(_R11)),)),
    # i386 has no free register. So the target is in %eax, whose own value was pushed before.
    4: (bytes.fromhex("890c24 8b4c2404 89442404 89c8 59 c3"), (Exchange(_EAX), Jump(Popped()))),
}
"""By the size of a GOT slot: the code that is called, and its effect together with the call."""


class Retpoline(NamedTuple):
    operations: tuple[Operation, ...]
    spans: list[Span]


def retpoline_at(memory: LoadedImage, address: int) -> Retpoline | None:
    """The retpoline at an address, if any. A direct jump may lead to its call or to its loop."""
    code, operations = _RETURNS[memory.slot_size]
    spans: list[Span] = []
    start = _follow(memory, address, None, spans) or address
    callee = _follow(memory, start, MEMORY, spans)
    if callee is None or memory.read(callee, len(code)) != code:
        return None
    after_call = spans[-1][1]
    loop = _follow(memory, after_call, None, spans) or after_call
    if memory.read(loop, len(_LOOP)) != _LOOP:
        return None
    return Retpoline(operations, [*spans, (callee, callee + len(code)), (loop, loop + len(_LOOP))])


def _follow(memory: LoadedImage, address: int, link: int | None, spans: list[Span]) -> int | None:
    """The target of the direct jump or call at an address, if any. It is added to `spans`."""
    instruction = memory.instruction(address)
    match instruction and instruction.operations:
        case [Jump(Here(distance)) as jump] if instruction and jump.link == link:
            spans.append((address, address + instruction.size))
            return address + distance & memory.mask
    return None
