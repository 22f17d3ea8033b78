"""Reading each CPU's code: relocated instructions, stubs and the stub helper."""

from linkmodel.macho.cpus import aarch64, x86_64
from linkmodel.macho.cpus.code import Code

CODE: dict[str, Code] = {"x86_64": x86_64, "aarch64": aarch64}
