"""A working loader, which carries out what the other files of this package decide.

It runs in Python, outside the emulated machine. The caller takes it through `map`, `relocate` and
`initialise`, and then starts the program. While that runs, it comes back to the loader in three
ways: for lazy binding (`bind_lazily`), for `__tls_get_addr`, and to run the finalisers.

It starts only programs that do not use libc. A C library shares private data with its own ld.so,
and cannot run under another. For such programs the model only predicts what ld.so will do.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from linkmodel.formats.elf.abi import DT, PF, PT
from linkmodel.formats.elf.hash_tables import look_up
from linkmodel.formats.elf.records import align_down, align_up
from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.initialise import finalisers, initialisers
from linkmodel.load.map import PAGE, Region, choose_bases, regions, relro
from linkmodel.load.module import Module
from linkmodel.load.relocate import Action, Fixup, Relocator
from linkmodel.load.scope import Scope


class ProcessImage(Protocol):
    """The memory and the CPU of the process. `flags` are a segment's PF_R, PF_W and PF_X. A new
    mapping replaces whatever was there."""

    def map(self, address: int, size: int, flags: int, data: bytes) -> None: ...
    def protect(self, address: int, size: int, flags: int) -> None: ...
    def read(self, address: int, size: int) -> bytes: ...
    def write(self, address: int, data: bytes) -> None: ...
    def call(self, address: int, *arguments: int) -> int: ...


LINK_MAP_WORDS = 5
"""A link map is the loader's record of a module: l_addr, l_name, l_ld, l_next and l_prev. The model
fills in only l_addr and l_ld, which identify the module."""
TCB_SIZE = 64
"""The thread control block, which in variant II lies at the thread pointer. Code reads the thread
pointer from its first word, and the stack canary from another."""


class EntryPoints(NamedTuple):
    """The addresses of the loader's functions. The emulator calls into Python when it reaches
    one."""

    resolver: int
    descriptor_function: int
    finaliser: int
    tls_get_addr: int


def is_freestanding(scope: Scope) -> bool:
    """Whether the modules use no symbol of libc or ld.so, other than `__tls_get_addr`."""
    wanted = {
        module.image.symbols[relocation.symbol].name
        for module in set(scope.modules) - scope.runtime
        for relocation in (*module.image.relocations, *module.image.plt_relocations)
        if relocation.symbol
    }
    runtime = [module.image for module in scope.modules if module in scope.runtime]
    names = wanted - {scope.arch.tls_get_addr}
    return not any(look_up(image, name) for name in names for image in runtime)


class Loader:
    def __init__(
        self, scope: Scope, machine: ProcessImage, bases: Mapping[Module, int] | None
    ) -> None:
        if not is_freestanding(scope):
            raise Unmodelled(f"{scope.program} uses the C library")
        self.scope, self.machine = scope, machine
        self.bases = bases or choose_bases(scope.in_memory)
        self.relocator = Relocator(scope, self.bases)
        self.modules = [module for module in scope.modules if module not in scope.runtime]
        self._mapped = {module: self.bases[module] for module in self.modules}
        self.word = scope.arch.word_size
        self.code = self.relocator.loading.own_pages
        self._data, size = self.code + PAGE, LINK_MAP_WORDS * self.word
        self.link_maps = {self._data + n * size: m for n, m in enumerate(self.modules)}

        blocks = self.relocator.blocks.values()
        self._vector = self._data + len(self.modules) * size
        # The dynamic thread vector has two words for each block, and an unused entry at each end.
        lowest = self._vector + 2 * self.word * (len(blocks) + 2)
        lowest -= min([0, *(b.offset for b in blocks)])
        self.thread_pointer = align_up(lowest, max([TCB_SIZE, *(b.segment.align for b in blocks)]))
        ends = (block.offset + block.segment.memsz for block in blocks)
        self._end = self.thread_pointer + max([TCB_SIZE, *ends])
        tls_get_addr = self.code - 2 * PAGE
        if scope.interpreter:  # ld.so is not mapped, but references are bound to its symbol.
            symbol = look_up(scope.interpreter.image, scope.arch.tls_get_addr)[0]
            tls_get_addr = self.bases[scope.interpreter] + symbol.value
        self.entries = EntryPoints(self.code, self.code + 0x10, self.code + 0x20, tls_get_addr)

    def map(self) -> None:
        """Maps the modules, and sets up the loader's own pages: its code, the link maps and TLS."""
        for module in self.modules:
            for region in self._regions(module):
                size = (region.cleared.start if region.cleared else region.file_end) - region.start
                data = module.image.data[region.offset : region.offset + size]
                self.machine.map(region.start, region.end - region.start, region.flags, data)
        self.machine.map(self.code, PAGE, PF.R | PF.X, b"")
        self.machine.map(align_down(self.entries.tls_get_addr, PAGE), 2 * PAGE, PF.R | PF.X, b"")
        self.machine.map(self._data, align_up(self._end, PAGE) - self._data, PF.R | PF.W, b"")
        if not self.scope.arch.tls.is_above:
            self._store(self.thread_pointer, self.thread_pointer)
        if (words := self.relocator.loading.block_vector) is not None:
            self._store(self.thread_pointer + words * self.word, self._vector)
            for block in self.relocator.blocks.values():
                entry = self._vector + 2 * self.word * block.id
                self._store(entry, self.thread_pointer + block.offset)
        for address, module in self.link_maps.items():
            base, dynamic = self.bases[module], module.image.segment(PT.DYNAMIC)
            self._store(address, base, 0, base + dynamic.vaddr if dynamic else 0)

    def relocate(self) -> None:
        for module in self.relocator.order():
            if module in self.modules:
                self._relocate(module)
        # The blocks are filled last, since a variable's first value may be a relocated address.
        for module in self.modules:
            if block := self.relocator.blocks.get(module):
                image = self.bases[module] + block.segment.vaddr
                first = self.machine.read(image, block.segment.filesz)
                self.machine.write(self.thread_pointer + block.offset, first)

    def initialise(self, arguments: Sequence[int]) -> None:
        """`arguments` are argc, argv and envp."""
        for _, function in initialisers(self.scope, self._mapped, self._word, by_libc=False):
            self.machine.call(function, *arguments)

    def finalise(self) -> None:
        """Runs the destructors. The program is given this function's address, to call as it
        exits."""
        for function in finalisers(self.scope, self._mapped, self._word):
            self.machine.call(function)

    def bind_lazily(self, link_map: int, index: int) -> int:
        """The lazy resolver. Fills the slot of one PLT relocation, and returns the function's
        address."""
        module = self.link_maps.get(link_map)
        if module is None or index >= len(module.image.plt_relocations):
            raise Unmodelled("a PLT entry called the resolver for a relocation that does not exist")
        relocation = module.image.plt_relocations[index]
        if relocation.type != self.scope.arch.dynamic.jump_slot:
            raise Refused("plt.lazy", f"a PLT entry of {module} names a relocation of another kind")
        fixup = self.relocator.fixup(module, relocation)
        target = self._contents(fixup)
        if not self.scope.start.environment.get("LD_BIND_NOT"):
            if fixup.place in relro(module.image, self.bases[module]):
                raise Unmodelled(f"the lazy slot of {fixup.name} in {module} is read-only")
            self.machine.write(fixup.place, target)
        return int.from_bytes(target, "little")

    def thread_local_address(self, index: int) -> int:
        """`__tls_get_addr`. `index` points at two GOT slots: a module's id, and an offset."""
        for block in self.relocator.blocks.values():
            if block.id == self._word(index):
                offset = self._word(index + self.word) + self.scope.arch.tls.dtp_bias
                return (self.thread_pointer + block.offset + offset) % (1 << 8 * self.word)
        raise Unmodelled(f"{self.scope.arch.tls_get_addr} was asked for an unknown module")

    def _relocate(self, module: Module) -> None:
        image, base = module.image, self.bases[module]
        locked = [r for r in self._regions(module) if not r.flags & PF.W]
        unlocked = locked if image.has_text_relocations else []
        for region in unlocked:
            self.machine.protect(region.start, region.end - region.start, region.flags | PF.W)
        always = self.relocator.loading.always_reserves and self.scope.dialect.lazy
        if self.relocator.is_lazy(module) or (always and DT.JMPREL in image.tags):
            got, reserved = base + image.required(DT.PLTGOT), self.scope.arch.reserved_words
            link_map = list(self.link_maps)[self.modules.index(module)]
            self._store(got + reserved.link_map * self.word, link_map)
            self._store(got + reserved.resolver * self.word, self.entries.resolver)
        for fixup in self.relocator.at_start(module):
            self.machine.write(fixup.place, self._contents(fixup))
        for region in unlocked:
            self.machine.protect(region.start, region.end - region.start, region.flags)
        if constant := relro(image, base):
            self.machine.protect(constant.start, len(constant), PF.R)

    def _regions(self, module: Module) -> list[Region]:
        return regions(module.image, self.bases[module], by_kernel=module is self.scope.program)

    def _contents(self, fixup: Fixup) -> bytes:
        match fixup.action:
            case Action.IFUNC:
                return fixup.encode(self.machine.call(fixup.source))
            case Action.COPY:
                return self.machine.read(fixup.source, fixup.size)
            case Action.TLS_DESCRIPTOR:
                function = self.scope.arch.elf.addr.pack(self.entries.descriptor_function)
                return function + fixup.encode()
        return fixup.encode()

    def _word(self, address: int) -> int:
        return int.from_bytes(self.machine.read(address, self.word), "little")

    def _store(self, address: int, *words: int) -> None:
        # A base is negative if the module lies below its link-time address.
        elf = self.scope.arch.elf
        self.machine.write(address, b"".join(elf.addr.pack(elf.wrap(word)) for word in words))
