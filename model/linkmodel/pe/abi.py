"""The constants of Microsoft's "PE Format", under its names without the prefix IMAGE_."""

from enum import IntEnum

PAGE_SIZE = 0x1000
BASE_ALIGNMENT = 0x10000
"""An image is loaded only at a multiple of this."""
WORD = 8
BY_ORDINAL = 1 << 63
"""In an import lookup table: the entry is an ordinal, and not the address of a name."""
IMPORT_PREFIX = "__imp_"
"""`__imp_f` is the slot of the import address table that holds the address of `f`."""
DELAY_HELPER = "__delayLoadHelper2"


class FILE(IntEnum):
    RELOCS_STRIPPED = 0x1
    EXECUTABLE_IMAGE = 0x2
    LARGE_ADDRESS_AWARE = 0x20
    DLL = 0x2000


class DLLCHARACTERISTICS(IntEnum):
    DYNAMIC_BASE = 0x40
    NX_COMPAT = 0x100


class SCN(IntEnum):
    CNT_CODE = 0x20
    CNT_UNINITIALIZED_DATA = 0x80
    LNK_INFO = 0x200
    LNK_REMOVE = 0x800
    LNK_COMDAT = 0x1000
    LNK_NRELOC_OVFL = 0x1000000
    MEM_SHARED = 0x10000000
    MEM_EXECUTE = 0x20000000
    MEM_READ = 0x40000000
    MEM_WRITE = 0x80000000


PERMISSIONS = {"R": SCN.MEM_READ, "W": SCN.MEM_WRITE, "X": SCN.MEM_EXECUTE}


class SYM(IntEnum):
    """The section numbers that name no section."""

    UNDEFINED = 0
    ABSOLUTE = -1
    DEBUG = -2


class CLASS(IntEnum):
    EXTERNAL = 2
    FILE = 103
    WEAK_EXTERNAL = 105


class SELECT(IntEnum):
    NODUPLICATES = 1
    ANY = 2
    SAME_SIZE = 3
    EXACT_MATCH = 4
    ASSOCIATIVE = 5
    LARGEST = 6


class SEARCH(IntEnum):
    """Whether libraries are searched for a weak external."""

    NOLIBRARY = 1
    LIBRARY = 2
    ALIAS = 3


class DIRECTORY(IntEnum):
    EXPORT = 0
    IMPORT = 1
    RESOURCE = 2
    EXCEPTION = 3
    BASERELOC = 5
    TLS = 9
    LOAD_CONFIG = 10
    BOUND_IMPORT = 11
    IAT = 12
    DELAY_IMPORT = 13
    COM_DESCRIPTOR = 14


class BASED(IntEnum):
    """Base relocations. ABSOLUTE only pads a block."""

    ABSOLUTE = 0
    HIGHLOW = 3
    DIR64 = 10


BASED_SIZES: dict[int, int] = {BASED.HIGHLOW: 4, BASED.DIR64: 8}


def permissions(flags: int) -> str:
    return "".join(letter for letter, bit in PERMISSIONS.items() if flags & bit)
