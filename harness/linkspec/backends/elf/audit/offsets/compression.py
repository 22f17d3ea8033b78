"""The compressed sections of an output. What they hold is judged with the other unloaded ones."""

from linkmodel.formats.elf.compressed import METHODS, inflate, method_of
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.offsets.hosts import Hosts
from linkspec.backends.elf.audit.tally import Fault, Faults


def check_compression(plan: Plan, hosts: Hosts) -> Faults:
    """A linker may leave any section plain, as one that is short would only grow."""
    elf, asked = plan.arch.elf, plan.command.compress_debug or ""
    for packed, plain in zip(hosts.file.sections, hosts.plain, strict=True):
        if plain is None:
            try:
                inflate(elf, packed.name, packed.data)
            except UnsupportedFormat:
                continue
            except FormatError as error:
                yield Fault("table.unloaded", "stream", str(error))
        elif plain is not packed and asked in METHODS:
            method = method_of(elf, packed.data)
            if method != METHODS[asked]:
                option = f"--compress-debug-sections={asked}"
                message = f"{packed.name} has ch_type {method}, despite {option}"
                yield Fault("structure.options", "compression", message)
