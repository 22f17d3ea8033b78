"""A bounds-checked cursor for tables whose entries vary in size, such as dyld's."""

from dataclasses import dataclass
from typing import NoReturn

from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError


@dataclass
class Stream:
    what: str
    """The table's name in messages, such as `app: the bind table`."""
    data: bytes
    at: int = 0

    @property
    def has_more(self) -> bool:
        return self.at < len(self.data)

    def refuse(self, why: str) -> NoReturn:
        raise FormatError(f"{self.what} {why}")

    def take(self, size: int) -> bytes:
        if self.at + size > len(self.data):
            self.refuse("is cut short")
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size: int = 1, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), "little", signed=signed)

    def leb(self, signed: bool = False) -> int:
        """A LEB128 number: seven bits a byte, lowest first. The top bit says that more follow."""
        value = 0
        for shift in range(0, 70, 7):
            byte = self.number()
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value - (1 << shift + 7) if signed and byte & 0x40 else value
        raise FormatError(f"{self.what} has a number of more than 64 bits")

    def string(self) -> str:
        end = self.data.find(b"\0", self.at)
        if end < 0:
            self.refuse("has a name with no end")
        return decode_name(self.take(end + 1 - self.at)[:-1])
