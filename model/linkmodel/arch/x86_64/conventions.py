"""x86-64's row in the table of CPUs that the model can write code for."""

from linkmodel.arch.conventions import Conventions
from linkmodel.arch.x86_64.plt import PLT
from linkmodel.arch.x86_64.rewrites import bypass_got, to_initial_exec, to_local_exec
from linkmodel.formats.abi import SHF
from linkmodel.formats.records import align_up

X86_64_CONVENTIONS = Conventions(
    image_base=0x400000,
    reach=2**31,
    code_fill=b"\x90",
    large_flag=SHF.X86_64_LARGE,
    plt=PLT,
    thread_pointer=align_up,  # The program's block ends where the thread pointer points.
    bypass_got=bypass_got,
    to_local_exec=to_local_exec,
    to_initial_exec=to_initial_exec,
)
