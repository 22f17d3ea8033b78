"""Checks delay-loaded imports. A linker may write their stubs in any way, so each is emulated.

A stub must call the helper with its own descriptor and slot. It must then jump to the address that
the helper returns, with the registers and the stack as its caller left them. The helper that is
used here overwrites every register that the calling convention allows it to.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from linkmodel.pe.abi import DELAY_HELPER, SCN, WORD
from linkmodel.pe.image import Image
from linkmodel.pe.loader import choose_base, map_image
from linkmodel.pe.tables import Descriptor, ImportSlot
from linkspec.backends.pe.build import RUNTIME_LIBRARY
from linkspec.backends.pe.result import PeAudit
from linkspec.backends.pe.system import WINDOWS_CPU, EmulatedSpace
from linkspec.results import Code, exempt
from linkspec.run.freestanding.process import BareProcess
from linkspec.run.launch import RunLimits
from linkspec.run.machine import Machine
from linkspec.run.trace import Ending

_FLOATS = ("xmm0", "xmm1", "xmm2", "xmm3")
_ARGUMENTS = (*WINDOWS_CPU.arguments, *_FLOATS)
_SCRATCH = ("r10", "r11", "xmm4", "xmm5")
_PRESERVED = ("rbx", "rbp", "rsi", "rdi", "r12", "r13", "r14", "r15")
_PRESERVED_VECTORS = tuple(f"xmm{n}" for n in range(6, 16))
_HOME_SPACE = 4 * WORD
"""The 32 bytes above the return address, which a caller reserves and the callee may overwrite."""
_STACK_ALIGNMENT = 16
_DEPTHS = (0, 64)
"""A stub is tried at two stack depths, since wrong stack arithmetic can be right by luck at one."""
_RESULT = 0x5A


@dataclass
class _Trial:
    request: tuple[int, int] | None = None
    """The descriptor and the slot that the helper was given."""
    is_aligned: bool = True
    clobbered: list[str] | None = None
    """The registers that changed between the stub and the function. None if that was not
    reached."""
    ending: Ending | None = None

    @property
    def has_abstained(self) -> bool:
        return self.ending is not None and self.ending.kind == "abstained"


def check_delay(audit: PeAudit, image: Image, descriptors: Sequence[Descriptor]) -> None:
    for descriptor in (each for each in descriptors if each.handle is not None):
        assert descriptor.handle is not None
        for address in (descriptor.handle, *(slot.address for slot in descriptor.slots)):
            home = image.segment_at(address, WORD)
            if not home or not home.flags & SCN.MEM_WRITE:
                message = f"the helper cannot write at {address:#x}, for {descriptor.dll}"
                audit.fault("pe.delay-load", message)
                return
        if image.word(descriptor.handle):
            audit.fault("pe.delay-load", f"the handle of {descriptor.dll} is not zero at first")
        if (helper := audit.address_of(DELAY_HELPER)) is None:
            message = f"the stubs for {descriptor.dll} were not tried: no helper is found"
            audit.note(Code.UNCHECKED_TABLE, message, descriptor.dll)
            continue
        for slot in filter(audit.is_used, descriptor.slots):
            _check_stub(audit, image, descriptor, slot, helper)


def _check_stub(
    audit: PeAudit, image: Image, descriptor: Descriptor, slot: ImportSlot, helper: int
) -> None:
    stub, is_gnu = f"the stub in the slot for {slot}", audit.plan.command.is_gnu
    for depth in _DEPTHS:
        trial = _try(image, slot, helper, depth, uses_home=False)
        if is_gnu and (lost := [name for name in trial.clobbered or () if name in _FLOATS]):
            message = f"{stub} goes on to the function with {', '.join(lost)} changed"
            audit.reasons.append(exempt("dlltool-stub-loses-floats", "pe.delay-load", message))
        if complaint := _complaint(trial, (descriptor.address, slot.address), is_gnu):
            audit.fault("pe.delay-load", f"{stub} {complaint}")
            return
        if trial.has_abstained:
            message = f"{stub} was not followed to its end: {trial.ending}"
            audit.note(Code.UNCHECKED_TABLE, message, stub)
            return
    # linkspec's helper does not use its home space. If a spec's own helper does, the run shows it.
    is_ours = audit.plan.symbols[DELAY_HELPER].definition.file.startswith(RUNTIME_LIBRARY)
    if not is_ours and _try(image, slot, helper, depth, uses_home=True) != trial:
        message = f"{stub} is right only if the helper leaves its home space alone"
        audit.reasons.append(exempt("delay-stub-uses-home-space", "pe.delay-load", message))


def _complaint(trial: _Trial, request: tuple[int, int], is_gnu: bool) -> str | None:
    clobbered = [name for name in trial.clobbered or () if not (is_gnu and name in _FLOATS)]
    if trial.request != request and (trial.request or not trial.has_abstained):
        return "does not call the helper with its descriptor and slot"
    if not trial.is_aligned:
        return "calls the helper with a misaligned stack"
    if clobbered:
        return f"goes on to the function with {', '.join(clobbered)} changed"
    if not trial.has_abstained and (trial.clobbered is None or trial.ending != ("exit", _RESULT)):
        return "does not go on to the function and let it return"
    return None


def _try(image: Image, slot: ImportSlot, helper: int, depth: int, uses_home: bool) -> _Trial:
    trial, at_stub = _Trial(), dict[str, int]()
    passed_on = (*_ARGUMENTS, *_PRESERVED, *_PRESERVED_VECTORS)
    with Machine(WINDOWS_CPU, RunLimits(cpu_seconds=1)) as machine:
        process, space = BareProcess(machine), EmulatedSpace(machine)

        def caller() -> None:
            for number, register in enumerate(passed_on, 1):
                machine.set(register, 0x0101_0101_0101_0101 * number)
            at_stub.update({register: machine.get(register) for register in (*passed_on, "rsp")})
            machine.pc = machine.word(base + slot.address)

        def helped() -> None:
            trial.request = process.argument(0) - base, process.argument(1) - base
            trial.is_aligned = (machine.sp + WORD) % _STACK_ALIGNMENT == 0
            for register in (*_ARGUMENTS, *_SCRATCH):
                machine.set(register, 0)
            if uses_home:
                machine.memory.write(machine.sp + WORD, bytes(_HOME_SPACE))
            machine.set(machine.cpu.result, found)
            machine.leave()

        def function() -> int:
            trial.clobbered = [
                name for name, value in at_stub.items() if machine.get(name) != value
            ]
            return _RESULT

        def start() -> int:
            map_image(space, image, base)
            machine.trap(base + helper, helped)
            machine.sp -= depth
            return machine.call(process.host(caller))

        found, base = process.host(function), choose_base(space, image, moves=True)
        trial.ending = process.run(start).ending
    return trial
