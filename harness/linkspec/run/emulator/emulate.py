"""Running a program in Unicorn, from `execve` to its end."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from linkmodel.arch import arch_for
from linkmodel.arch.read import read_image
from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError
from linkspec.run.cpus import cpu_for
from linkspec.run.emulator import kernel_exec
from linkspec.run.emulator.files import Files
from linkspec.run.emulator.kernel_exec import read_program, refuse
from linkspec.run.emulator.system_calls import SystemCalls
from linkspec.run.got.tracer import NOTHING_MORE, GotTracer, Watch
from linkspec.run.launch import LIMITS, Launch, RunLimits
from linkspec.run.machine import Machine, abstain
from linkspec.run.modules import MODULES_CHANGE, Mapped, MappedModule, find_modules
from linkspec.run.trace import Ended, Ending, Trace


@dataclass(frozen=True)
class LinuxProcess:
    """An emulated process in which nothing is mapped yet, with its system calls and its tracer."""

    launch: Launch
    image: Image
    machine: Machine
    files: Files
    system: SystemCalls
    tracer: GotTracer

    def modules(self) -> list[MappedModule]:
        memory = self.machine.memory
        mapped = [Mapped(r.start, r.end, r.path, r.offset) for r in memory.regions if r.path]
        folder, find = self.launch.folder, self.files.find
        return find_modules(mapped, folder, lambda path: find(path).data, memory.page_size)

    def map_program(self) -> int:
        """Maps the program as the kernel does, and returns its base."""
        base = kernel_exec.choose_base(self.machine, self.image, is_main=True)
        kernel_exec.map_image(self.machine, self.image, str(self.launch.path), base)
        self.system.memory.place_heap(base + max(load.end for load in self.image.loads))
        return base


def under_system_loader(process: LinuxProcess) -> None:
    """Start as the kernel does: at the interpreter that the program names, if it names one."""
    machine, image = process.machine, process.image
    base = process.map_program()
    machine.pc = base + image.header.entry
    loader, loader_base = range(0), 0
    if image.interpreter is not None:
        try:
            file = process.files.find(image.interpreter)
            interpreter = read_image(image.interpreter, file.data)
        except OSError:
            if image.interpreter == machine.cpu.arch.interpreter:
                abstain(f"glibc for {machine.cpu.arch.name} is not installed")
            refuse(f"its interpreter {image.interpreter} does not exist")
        except FormatError as error:
            refuse(f"its interpreter {error}")
        if arch_for(interpreter.header) is not arch_for(image.header):
            refuse(f"its interpreter {image.interpreter} is for another CPU")
        kernel_exec.check_headers(interpreter)
        loader_base = kernel_exec.choose_base(machine, interpreter, is_main=False)
        kernel_exec.map_image(machine, interpreter, file.path, loader_base)
        machine.pc = loader_base + interpreter.header.entry
        loader = MappedModule(image.interpreter, interpreter, loader_base, own=False).code
    kernel_exec.build_stack(machine, process.launch, image, base, loader_base)

    def after(system_call: str) -> None:
        if system_call in MODULES_CHANGE:
            process.tracer.update(process.modules(), loader)

    process.system.listeners.append(after)
    process.tracer.update(process.modules(), loader)


def emulate(
    launch: Launch,
    watch: Watch = NOTHING_MORE,
    limits: RunLimits = LIMITS,
    start: Callable[[LinuxProcess], None] = under_system_loader,
    shift: int = 0,
) -> Trace:
    """`start` loads the program and sets the pc. It may run code, and may raise Ended.

    `shift` lowers the stack, the libraries and a PIE by that many bytes, as ASLR might."""
    image = read_program(launch)
    if isinstance(image, Ending):
        return Trace.not_run(image)
    cpu = cpu_for(image)
    top, base = cpu.linux.address_limit - shift, cpu.linux.pie_base - shift
    cpu = replace(cpu, linux=cpu.linux._replace(address_limit=top, pie_base=base))
    with Machine(cpu, limits) as machine:
        files = Files(launch.folder, cpu.system_root)
        machine.memory.reads_imply_execution = kernel_exec.reads_imply_execution(cpu, image)
        machine.trusts = files.is_system
        system = SystemCalls(machine, launch, files)
        tracer = GotTracer(machine, watch, launch.program)
        process = LinuxProcess(launch, image, machine, files, system, tracer)
        try:
            kernel_exec.check_headers(image)
            start(process)
            machine.resume()
        except Ended as ended:
            ending, cause = ended.ending, _cause(ended, tracer.reader.modules)
        if ending.kind == "signal" and system.process.handles(str(ending.value)):
            ending, cause = Ending("abstained", f"it handles {ending.value}"), ""
        if ending.is_cut_short:
            tracer.untraced = tracer.untraced or str(ending)
        output = bytes(system.files.stdout), bytes(system.files.stderr)
        return tracer.finish(Trace(ending, *output, cause))


def _cause(ended: Ended, modules: list[MappedModule]) -> str:
    """The cause of a signal, with a link-time address if possible, since a disassembly shows
    those."""
    if ended.address is None:
        return ended.cause
    for module in modules:
        if module.holds(ended.address):
            return f"{ended.cause}, at {ended.address - module.base:#x} in {module.name}"
    return f"{ended.cause}, at {ended.address:#x}"
