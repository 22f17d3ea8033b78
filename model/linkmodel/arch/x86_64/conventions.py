"""How the model writes code for x86-64."""

from linkmodel.arch.conventions import Conventions, Protection
from linkmodel.arch.x86_64.plt import PLT, PROTECTED_PLT
from linkmodel.arch.x86_64.rewrites import bypass_got, to_initial_exec, to_local_exec
from linkmodel.formats.elf.abi import SHF

CONVENTIONS = Conventions(
    image_base=0x400000,
    reach=2**31,
    nops=lambda size: b"\x90" * size,
    plt=PLT,
    pic_plt=PLT,
    protection=Protection(PROTECTED_PLT, PROTECTED_PLT),
    large_flag=SHF.X86_64_LARGE,
    bypass_got=bypass_got,
    to_local_exec=to_local_exec,
    to_initial_exec=to_initial_exec,
)
