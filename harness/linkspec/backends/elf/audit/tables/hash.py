"""A loader finds a name only through a hash table, so each table must lead to every export."""

from linkmodel.formats.elf.abi import DT, STB
from linkmodel.formats.elf.hash_tables import look_up
from linkmodel.formats.elf.image import GNU_HASH_HEADER, Image
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "export.hashed"


def check_hash_tables(image: Image) -> Faults:
    # An undefined symbol with a value is a canonical PLT entry, which other modules look up.
    offered = [s for s in image.symbols if s.bind != STB.LOCAL and (s.is_defined or s.value)]
    tables = [tag for tag in (DT.HASH, DT.GNU_HASH) if tag in image.tags]
    if offered and not tables:
        yield Fault(_RULE, "none", f"there is no hash table in which to find {offered[0].name}")
    if DT.GNU_HASH in tables:
        bloom_size = image.unpack(GNU_HASH_HEADER, image.tags[DT.GNU_HASH])[2]
        if bloom_size & (bloom_size - 1):
            message = f"DT_GNU_HASH's filter has {bloom_size} words, which is no power of two"
            yield Fault(_RULE, "bloom", message)
    for table in tables:
        try:
            for symbol in offered:
                if symbol not in look_up(image, symbol.name, table):
                    message = f"DT_{table.name} does not lead to {symbol.name}"
                    yield Fault(_RULE, table.name, message)
        except FormatError as error:
            yield Fault(_RULE, table.name, str(error))
