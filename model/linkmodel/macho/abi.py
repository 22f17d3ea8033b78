"""Mach-O's constants, under the names that <mach-o/loader.h> and the headers beside it use."""

from enum import IntEnum

MAGIC = b"\xcf\xfa\xed\xfe"
"""MH_MAGIC_64, little-endian."""
WORD = 8
CPUS = {"x86_64": 0x01000007, "aarch64": 0x0100000C}
APPLE_NAMES = {"x86_64": "x86_64", "aarch64": "arm64"}
PAGE_SIZES = {"x86_64": 0x1000, "aarch64": 0x4000}

RELOCATION_NAMES = {
    "x86_64": tuple(
        f"X86_64_RELOC_{name}"
        for name in (
            *("UNSIGNED", "SIGNED", "BRANCH", "GOT_LOAD", "GOT", "SUBTRACTOR"),
            *("SIGNED_1", "SIGNED_2", "SIGNED_4", "TLV"),
        )
    ),
    "aarch64": tuple(
        f"ARM64_RELOC_{name}"
        for name in (
            *("UNSIGNED", "SUBTRACTOR", "BRANCH26", "PAGE21", "PAGEOFF12", "GOT_LOAD_PAGE21"),
            *("GOT_LOAD_PAGEOFF12", "POINTER_TO_GOT", "TLVP_LOAD_PAGE21", "TLVP_LOAD_PAGEOFF12"),
            "ADDEND",
        )
    ),
}
"""In the order of their numbers."""


class MH(IntEnum):
    OBJECT = 1
    EXECUTE = 2
    DYLIB = 6
    BUNDLE = 8


class MH_FLAG(IntEnum):
    NOUNDEFS = 0x1
    DYLDLINK = 0x4
    TWOLEVEL = 0x80
    SUBSECTIONS_VIA_SYMBOLS = 0x2000
    WEAK_DEFINES = 0x8000
    BINDS_TO_WEAK = 0x10000
    NO_REEXPORTED_DYLIBS = 0x100000
    PIE = 0x200000
    HAS_TLV_DESCRIPTORS = 0x800000


REQUIRED_BY_DYLD = 0x80000000


class LC(IntEnum):
    SYMTAB = 0x2
    DYSYMTAB = 0xB
    LOAD_DYLIB = 0xC
    ID_DYLIB = 0xD
    LOAD_DYLINKER = 0xE
    LOAD_WEAK_DYLIB = 0x18 | REQUIRED_BY_DYLD
    SEGMENT_64 = 0x19
    UUID = 0x1B
    RPATH = 0x1C | REQUIRED_BY_DYLD
    CODE_SIGNATURE = 0x1D
    REEXPORT_DYLIB = 0x1F | REQUIRED_BY_DYLD
    DYLD_INFO = 0x22
    DYLD_INFO_ONLY = 0x22 | REQUIRED_BY_DYLD
    LOAD_UPWARD_DYLIB = 0x23 | REQUIRED_BY_DYLD
    VERSION_MIN_MACOSX = 0x24
    FUNCTION_STARTS = 0x26
    MAIN = 0x28 | REQUIRED_BY_DYLD
    DATA_IN_CODE = 0x29
    LINKER_OPTION = 0x2D
    LINKER_OPTIMIZATION_HINT = 0x2E
    BUILD_VERSION = 0x32
    DYLD_EXPORTS_TRIE = 0x33 | REQUIRED_BY_DYLD
    DYLD_CHAINED_FIXUPS = 0x34 | REQUIRED_BY_DYLD


class S(IntEnum):
    """A section's type, which is the low byte of its flags."""

    REGULAR = 0x0
    ZEROFILL = 0x1
    CSTRING_LITERALS = 0x2
    FOUR_BYTE_LITERALS = 0x3
    EIGHT_BYTE_LITERALS = 0x4
    LITERAL_POINTERS = 0x5
    NON_LAZY_SYMBOL_POINTERS = 0x6
    LAZY_SYMBOL_POINTERS = 0x7
    SYMBOL_STUBS = 0x8
    MOD_INIT_FUNC_POINTERS = 0x9
    MOD_TERM_FUNC_POINTERS = 0xA
    COALESCED = 0xB
    INTERPOSING = 0xD
    SIXTEEN_BYTE_LITERALS = 0xE
    THREAD_LOCAL_REGULAR = 0x11
    THREAD_LOCAL_ZEROFILL = 0x12
    THREAD_LOCAL_VARIABLES = 0x13
    THREAD_LOCAL_VARIABLE_POINTERS = 0x14
    INIT_FUNC_OFFSETS = 0x16


class S_ATTR(IntEnum):
    SOME_INSTRUCTIONS = 0x400
    DEBUG = 0x02000000
    NO_DEAD_STRIP = 0x10000000
    PURE_INSTRUCTIONS = 0x80000000


class N(IntEnum):
    """Masks and values of `n_type`."""

    UNDF = 0x0
    EXT = 0x1
    ABS = 0x2
    INDR = 0xA
    SECT = 0xE
    PEXT = 0x10
    STAB = 0xE0


N_TYPE = 0xE


class N_DESC(IntEnum):
    REFERENCED_DYNAMICALLY = 0x10
    NO_DEAD_STRIP = 0x20
    WEAK_REF = 0x40
    WEAK_DEF = 0x80
    SYMBOL_RESOLVER = 0x100
    ALT_ENTRY = 0x200


class VM_PROT(IntEnum):
    READ = 1
    WRITE = 2
    EXECUTE = 4


SG_READ_ONLY = 0x10
"""A segment flag: dyld makes the segment read-only once its fixups are applied."""
INDIRECT_SYMBOL_LOCAL = 0x80000000
INDIRECT_SYMBOL_ABS = 0x40000000


class Ordinal(IntEnum):
    """The special library ordinals of a bind. A positive one is the image's nth library."""

    SELF = 0
    MAIN_EXECUTABLE = -1
    FLAT_LOOKUP = -2
    WEAK_LOOKUP = -3


class EXPORT(IntEnum):
    ABSOLUTE = 0x2
    WEAK_DEFINITION = 0x4
    REEXPORT = 0x8
    STUB_AND_RESOLVER = 0x10
