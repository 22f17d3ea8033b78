"""How the model writes code for i386."""

from linkmodel.arch.conventions import Conventions, Protection
from linkmodel.arch.i386 import R
from linkmodel.arch.i386.plt import PIC_PLT, PLT, PROTECTED_PIC_PLT, PROTECTED_PLT
from linkmodel.arch.i386.rewrites import bypass_got, to_initial_exec, to_local_exec

CONVENTIONS = Conventions(
    image_base=0x8048000,
    reach=2**32,
    nops=lambda size: b"\x90" * size,
    plt=PLT,
    pic_plt=PIC_PLT,
    protection=Protection(PROTECTED_PLT, PROTECTED_PIC_PLT),
    bypass_got=bypass_got,
    to_local_exec=to_local_exec,
    to_initial_exec=to_initial_exec,
    dynamic_distance=R.PC32,
)
