"""How the model writes code for RV32."""

from linkmodel.arch.riscv32 import ARCH
from linkmodel.arch.riscv64 import conventions
from linkmodel.arch.riscv64.plt import plt_for

_PLT = plt_for(ARCH)
CONVENTIONS = conventions.CONVENTIONS._replace(reach=2**32, plt=_PLT, pic_plt=_PLT)
