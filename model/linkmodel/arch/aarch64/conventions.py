"""How the model writes code for AArch64."""

from linkmodel.arch.aarch64.assemble import nops
from linkmodel.arch.aarch64.erratum import ERRATUM_843419
from linkmodel.arch.aarch64.plt import BTI, PLT, THUNKS
from linkmodel.arch.aarch64.rewrites import to_initial_exec, to_local_exec, without_target
from linkmodel.arch.conventions import Conventions

CONVENTIONS = Conventions(
    image_base=0x400000,
    reach=2**32,
    nops=nops,
    plt=PLT,
    pic_plt=PLT,
    protection=BTI,
    got_start=".got",
    to_local_exec=to_local_exec,
    to_initial_exec=to_initial_exec,
    without_target=without_target,
    thunks=THUNKS,
    erratum=ERRATUM_843419,
)
