"""Gives a linker any relocation at a chosen address, and reads back the bytes that it wrote.

The assembler knows only some types by name. So it is asked for NONE, and the type is changed after.
"""

from typing import NamedTuple

from cross import Cross
from linkmodel.arch import arch_for
from linkmodel.arch.table import Effect, Operand
from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.records import Relocation
from model_linker import attempt

SPACING, LEAD = 16, 4
TLS_OFFSET, TLS_SIZE, TLS_ALIGN, SIZE = 16, 96, 32, 24

_DATA = f"""
	.globl _start, variable
	.text
_start:	nop
	.data
	.type variable, @object
	.size variable, {SIZE}
variable: .zero {SIZE}
	.weak _GLOBAL_OFFSET_TABLE_
	.dc.a _GLOBAL_OFFSET_TABLE_
	.section .tdata, "awT"
	.balign {TLS_ALIGN}
	.zero {TLS_OFFSET}
	.irp name, {", ".join(operand.name for operand in Operand if operand.is_thread_local)}
	.globl \\name
	.type \\name, @object
\\name:
	.endr
	.hidden DTP_OFFSET, TLS_MODULE_SLOTS
	.zero {TLS_SIZE - TLS_OFFSET}
"""
_SCRIPT = """
ENTRY(_start)
SECTIONS {{
  . = {lowest:#x} - 0x7f000;
  .text : {{ *(.text) }}
  .rodata : {{ *(.rodata) LONG(0) }}
  . = {home:#x} + 0x20000;
  .tdata : {{ *(.tdata) }}
  .data : {{ *(.data) }}
  .dynamic : {{ *(.dynamic) }}
  . = {home:#x} + 0x21000;
  .got : {{ *(.got) }}
  .got.plt : {{ *(.got.plt) }}
  .rela.plt : {{ *(.rela.plt) }}
  .sites {start:#x} : {{ *(.sites) }}
}}
"""


class Site(NamedTuple):
    type: int
    target: str | int
    """A name, or the value of an absolute symbol."""
    addend: int = 0


class Bench(Cross):
    def __init__(self, shop, name, linker):
        super().__init__(shop, name)
        self.linker, self.rows = linker, self.arch.relocations
        self.home = 1 << 4 * self.arch.word_size + 4
        """Far enough from zero for the longest distance to be negative too."""
        self.start_address = self.home + 0x80000
        self.tool("as -o data.o", input=_DATA)

    def place(self, index):
        return self.start_address + SPACING * index + LEAD

    def before(self, site):
        """The field as the object has it. Linkers look at the opcode of some instructions."""
        row = self.rows[site.type]
        if self.arch.implicit_addends:
            return (site.addend % 2**32).to_bytes(4, "little")[: row.size]
        if row.immediate and row.immediate.positive_bit:
            return bytes.fromhex("00 00 80 d2")  # movz
        if row.name.endswith("JUMP26"):
            return bytes.fromhex("00 00 00 14")  # b
        if "MOVW_" in row.name and row.name.endswith("_NC"):
            return bytes.fromhex("00 00 80 f2")  # movk
        return (b"\0" if row.effect is Effect.SET else b"\xd5") * row.size

    def assemble(self, sites):
        lines = ['.section .sites, "ax"']
        none = self.arch.relocation_name(0)
        for index, site in enumerate(sites):
            name = site.target if isinstance(site.target, str) else f"target{index}"
            if name in Operand.__members__:
                lines.append(f".type {name}, @tls_object")
            # On i386, the byte before a GOT type's field says whether it counts from a register.
            lead = b"\x90\x90\xff" + (b"\x35" if self.rows[site.type].is_absolute else b"\xb3")
            if self.rows[site.type].operand is Operand.CALL:
                lead = b"\x90\x90\x90\xe8"
            data = (lead + self.before(site)).ljust(SPACING, b"\0")
            lines += [f"site{index} = . + {LEAD}", f".reloc . + {LEAD}, {none}, {name}"]
            lines.append(f".byte {', '.join(map(str, data))}")
        self.tool("as -o sites.o", input="\n".join([*lines, ""]))
        retype(self.shop, "sites.o", ".sites", [(site.type, site.addend) for site in sites])

    def link(self, sites, options=""):
        """Whether the linker took them."""
        self.assemble(sites)
        lowest = min(self.home, self.start_address & ~0xFFFF)  # Or lld fills the gap with zeros.
        script = _SCRIPT.format(home=self.home, start=self.start_address, lowest=lowest)
        for index, site in enumerate(sites):
            if isinstance(site.target, int):
                script += f"target{index} = {self.arch.elf.wrap(site.target):#x};\n"
        self.shop.write({"script": script})
        return self.try_link(f"--no-relax -z norelro -T script data.o sites.o {options}")

    def try_link(self, arguments):
        if self.linker == "model":
            status, _, self.said = attempt(self.shop, arguments)
        else:
            program = f"{self.arch.triple}-ld" if self.linker == "bfd" else "ld.lld-22"
            done = self.shop.run(f"{program} {arguments}", check=False)
            status, self.said = done.returncode, done.stderr
        assert status in (0, 1), self.said
        if status == 0:
            self.image = self.shop.image("a.out")
        return status == 0

    def written(self, index, site):
        return self.image.read(self.place(index), self.rows[site.type].size)

    @property
    def got(self):
        named = (s.value for s in self.shop.elf("a.out").symbols if "_GLOBAL_OFFSET_" in s.name)
        return next(named, 0)

    def expected(self, index, site, got):
        row = self.rows[site.type]
        value = row.compute(self.operand(site, got), site.addend, self.place(index), got)
        return row.encode(value, self.before(site))

    def operand(self, site, got):
        """Worked out from the output's own symbols and dynamic relocations."""
        operand, dynamic = self.rows[site.type].operand, self.arch.dynamic
        if isinstance(site.target, int):
            return site.target
        if operand in (Operand.TP_OFFSET, Operand.TP_DISTANCE, Operand.DTP_OFFSET):
            assert self.image.segment(PT.TLS).memsz == TLS_SIZE
            return self.tls_offset(operand)
        asked = {
            Operand.GOT_SLOT: (dynamic.glob_dat, site.target),
            Operand.TP_OFFSET_SLOT: (dynamic.tls_tp_offset, site.target),
            Operand.TP_DISTANCE_SLOT: (self.arch.loading.negated_tp_offset, site.target),
            Operand.TLS_INDEX_SLOTS: (dynamic.tls_module, site.target),
            Operand.TLS_MODULE_SLOTS: (dynamic.tls_module, ""),
            Operand.TLS_DESCRIPTOR: (dynamic.tls_descriptor, site.target),
        }
        if operand is Operand.GOT_SLOT and not self.image.dynamic:
            words = range(self.home + 0x21000, self.home + 0x21100, self.arch.word_size)
            return next(at for at in words if self.image.word(at) == self.address(site.target))
        if operand not in asked:
            return {Operand.GOT: got, Operand.SIZE: SIZE}.get(operand, 0)
        left = (*self.image.relocations, *self.image.plt_relocations)
        names = [symbol.name for symbol in self.image.symbols]
        return {(r.type, names[r.symbol]): r.offset for r in left}[asked[operand]]

    def tls_offset(self, operand):
        tls = self.arch.tls
        origin = tls.thread_pointer(TLS_SIZE, TLS_ALIGN)
        if operand is Operand.TP_DISTANCE:
            return origin - TLS_OFFSET
        return TLS_OFFSET - (origin if operand is Operand.TP_OFFSET else tls.dtp_bias)


def retype(shop, name, section_name, changes):
    """Gives a section's relocations these types and addends, in order."""
    file = shop.elf(name)
    old = next(s for s in file.sections if s.name.endswith(section_name) and s.info)
    form = arch_for(file.header).relocation_format
    entries = zip(form.unpack(old.data), changes, strict=True)
    table = b"".join(form.pack(Relocation(r.offset, t, r.symbol, a)) for r, (t, a) in entries)
    data = bytearray((shop / name).read_bytes())
    data[old.offset : old.offset + len(table)] = table
    (shop / name).write_bytes(data)
