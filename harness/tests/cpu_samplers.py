"""The small program that uses every kind of relocation, in each code model of the other CPUs."""

from audited import LIBRARY, MAIN, OTHER
from crossing import compile_for, tool
from linkmodel.arch import ARCHES
from linkmodel.link.resolve.linker_defined import ifunc_bounds

_STATIC = "-static start.o main.o other.o library.o"
_DYNAMIC = "start.o main.o other.o library.so"
_PIE, _SHARED = f"-pie {_DYNAMIC}", "-shared main.o other.o library.so"

_EVERYWHERE = {
    "static": ("-fno-pic -DSTATIC", _STATIC),
    "dynamic": ("-fno-pic", _DYNAMIC),
    "relaxed": ("-fPIC -fno-plt", _DYNAMIC),
    "pie": ("-fPIE -DNO_IFUNC", _PIE),
    "shared": ("-fPIC", _SHARED),
}
KINDS = {
    "i386": _EVERYWHERE
    | {
        "relaxed-calls": ("-fPIC -DNO_IFUNC", _PIE),
        "no-plt": ("-fno-pic -fno-plt -DNO_IFUNC", _DYNAMIC),
        "descriptors": ("-fPIC -mtls-dialect=gnu2 -DNO_IFUNC", _SHARED),
        "relaxed-descriptors": ("-fPIC -mtls-dialect=gnu2 -DNO_IFUNC", _PIE),
    },
    "aarch64": _EVERYWHERE
    | {
        "small-got": ("-fpic -DNO_IFUNC", _SHARED),
        "traditional": ("-fPIC -mtls-dialect=trad -DNO_IFUNC", _SHARED),
        "relaxed-traditional": ("-fPIC -mtls-dialect=trad -DNO_IFUNC", _PIE),
        "tiny": ("-fno-pic -mcmodel=tiny -DSTATIC", _STATIC),
        "large": ("-fno-pic -mcmodel=large -mtls-size=48 -DSTATIC", _STATIC),
        "guarded": ("-fPIE -mbranch-protection=standard", f"-z force-bti -z pac-plt {_PIE}"),
    },
    "arm": _EVERYWHERE
    | {
        "arm-state": ("-fno-pic -marm -DSTATIC", _STATIC),
    },
    "riscv64": _EVERYWHERE
    | {
        "anywhere": ("-fno-pic -mcmodel=medany -DSTATIC", _STATIC),
        "uncompressed": ("-fno-pic -march=rv64g -DSTATIC", _STATIC),
        "unrelaxed": ("-fno-pic -mno-relax -DSTATIC", _STATIC),
    },
}


def linkers_of(kind):
    """lld has neither AArch64's traditional TLS nor all of its tiny model."""
    return ["ld"] if "traditional" in kind or kind == "tiny" else ["ld", "ld.lld-22"]


def build_sampler(shop, cpu, kind):
    """Compiles the small program, and returns the linker's arguments for it."""
    arch, (flags, arguments) = ARCHES[cpu], KINDS[cpu][kind]
    start, end = ifunc_bounds(arch)
    names = f"-D__rela_iplt_start={start} -D__rela_iplt_end={end}"
    if not (shop / "library.so").exists():
        own_name = f"-D__tls_get_addr={arch.tls_get_addr}"
        compile_for(shop, cpu, {"library.c": LIBRARY}, f"-O1 -fPIC {own_name}")
        shop.run(f"{tool(cpu, 'ld')} -shared library.o -o library.so")
    compile_for(shop, cpu, {"main.c": MAIN, "other.c": OTHER}, f"-O1 -fcommon {names} {flags}")
    is_dynamic_program = "library.so" in arguments and "-shared" not in arguments
    return arguments + f" -dynamic-linker {arch.interpreter}" * is_dynamic_program
