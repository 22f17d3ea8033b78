"""ELF's constants, under the names that the gABI and the GNU extensions give them."""

from enum import IntEnum

ELF_MAGIC = b"\x7fELF"
SFRAME = ".sframe"
GRP_COMDAT = 1
VERSYM_HIDDEN = 0x8000
VER_NDX_LOCAL = 0
VER_NDX_GLOBAL = 1
VER_FLG_BASE = 1


class ET(IntEnum):
    REL = 1
    EXEC = 2
    DYN = 3


class EM(IntEnum):
    I386 = 3
    X86_64 = 62
    AARCH64 = 183
    RISCV = 243


class SHT(IntEnum):
    NULL = 0
    PROGBITS = 1
    SYMTAB = 2
    STRTAB = 3
    RELA = 4
    HASH = 5
    DYNAMIC = 6
    NOTE = 7
    NOBITS = 8
    REL = 9
    DYNSYM = 11
    INIT_ARRAY = 14
    FINI_ARRAY = 15
    PREINIT_ARRAY = 16
    GROUP = 17
    SYMTAB_SHNDX = 18
    RELR = 19
    CREL = 20
    LLVM_CREL = 0x40000014
    """What LLVM numbers CREL as, while the number 20 is only proposed."""
    LLVM_ADDRSIG = 0x6FFF4C03
    GNU_HASH = 0x6FFFFFF6
    GNU_VERDEF = 0x6FFFFFFD
    GNU_VERNEED = 0x6FFFFFFE
    GNU_VERSYM = 0x6FFFFFFF
    X86_64_UNWIND = 0x70000001


ARRAY_TYPES = frozenset((SHT.INIT_ARRAY, SHT.FINI_ARRAY, SHT.PREINIT_ARRAY))
CREL_TYPES = frozenset((SHT.CREL, SHT.LLVM_CREL))
RELOCATION_TYPES = frozenset((SHT.REL, SHT.RELA, *CREL_TYPES))


class SHF(IntEnum):
    WRITE = 0x1
    ALLOC = 0x2
    EXECINSTR = 0x4
    MERGE = 0x10
    STRINGS = 0x20
    INFO_LINK = 0x40
    LINK_ORDER = 0x80
    GROUP = 0x200
    TLS = 0x400
    COMPRESSED = 0x800
    GNU_RETAIN = 0x200000
    X86_64_LARGE = 0x10000000
    EXCLUDE = 0x80000000


class SHN(IntEnum):
    UNDEF = 0
    LORESERVE = 0xFF00
    X86_64_LCOMMON = 0xFF02
    ABS = 0xFFF1
    COMMON = 0xFFF2
    XINDEX = 0xFFFF


class STB(IntEnum):
    LOCAL = 0
    GLOBAL = 1
    WEAK = 2
    GNU_UNIQUE = 10


class STT(IntEnum):
    NOTYPE = 0
    OBJECT = 1
    FUNC = 2
    SECTION = 3
    FILE = 4
    COMMON = 5
    TLS = 6
    GNU_IFUNC = 10


class STV(IntEnum):
    DEFAULT = 0
    INTERNAL = 1
    HIDDEN = 2
    PROTECTED = 3


class PT(IntEnum):
    NULL = 0
    LOAD = 1
    DYNAMIC = 2
    INTERP = 3
    NOTE = 4
    PHDR = 6
    TLS = 7
    GNU_EH_FRAME = 0x6474E550
    GNU_STACK = 0x6474E551
    GNU_RELRO = 0x6474E552
    GNU_PROPERTY = 0x6474E553
    GNU_SFRAME = 0x6474E554


class PF(IntEnum):
    X = 1
    W = 2
    R = 4


class DT(IntEnum):
    NULL = 0
    NEEDED = 1
    PLTRELSZ = 2
    PLTGOT = 3
    HASH = 4
    STRTAB = 5
    SYMTAB = 6
    RELA = 7
    RELASZ = 8
    RELAENT = 9
    STRSZ = 10
    SYMENT = 11
    INIT = 12
    FINI = 13
    SONAME = 14
    RPATH = 15
    SYMBOLIC = 16
    REL = 17
    RELSZ = 18
    RELENT = 19
    PLTREL = 20
    DEBUG = 21
    TEXTREL = 22
    JMPREL = 23
    BIND_NOW = 24
    INIT_ARRAY = 25
    FINI_ARRAY = 26
    INIT_ARRAYSZ = 27
    FINI_ARRAYSZ = 28
    RUNPATH = 29
    FLAGS = 30
    PREINIT_ARRAY = 32
    PREINIT_ARRAYSZ = 33
    RELRSZ = 35
    RELR = 36
    RELRENT = 37
    ANDROID_REL = 0x6000000F
    ANDROID_RELSZ = 0x60000010
    ANDROID_RELA = 0x60000011
    ANDROID_RELASZ = 0x60000012
    ANDROID_RELR = 0x6FFFE000
    ANDROID_RELRSZ = 0x6FFFE001
    ANDROID_RELRENT = 0x6FFFE003
    GNU_HASH = 0x6FFFFEF5
    TLSDESC_PLT = 0x6FFFFEF6
    TLSDESC_GOT = 0x6FFFFEF7
    VERSYM = 0x6FFFFFF0
    RELACOUNT = 0x6FFFFFF9
    RELCOUNT = 0x6FFFFFFA
    FLAGS_1 = 0x6FFFFFFB
    VERDEF = 0x6FFFFFFC
    VERDEFNUM = 0x6FFFFFFD
    VERNEED = 0x6FFFFFFE
    VERNEEDNUM = 0x6FFFFFFF


class DF(IntEnum):
    ORIGIN = 0x1
    SYMBOLIC = 0x2
    TEXTREL = 0x4
    BIND_NOW = 0x8
    STATIC_TLS = 0x10


class DF_1(IntEnum):
    NOW = 0x1
    NODELETE = 0x8
    INITFIRST = 0x20
    NOOPEN = 0x40
    ORIGIN = 0x80
    INTERPOSE = 0x400
    NODEFLIB = 0x800
    PIE = 0x8000000
