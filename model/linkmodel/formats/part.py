"""A range of a file's bytes, such as an archive member, that is not copied until it is read."""

from typing import NamedTuple

_SAMPLES = 1024


class FilePart(NamedTuple):
    whole: bytes
    start: int
    size: int

    @classmethod
    def of(cls, data: "bytes | FilePart") -> "FilePart":
        return data if isinstance(data, FilePart) else cls(data, 0, len(data))

    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        """Returns fewer than `size` bytes if the part ends sooner."""
        end = self.size if size is None else min(offset + size, self.size)
        return self.whole[self.start + offset : self.start + end]

    def view(self) -> memoryview:
        return memoryview(self.whole)[self.start : self.start + self.size]

    def __repr__(self) -> str:
        return f"<{self.size} bytes at {self.start:#x}>"

    def __hash__(self) -> int:
        """Hashes only a sample, since hashing every byte would take about as long as parsing."""
        step = self.size // _SAMPLES + 1
        return hash((self.size, self.whole[self.start : self.start + self.size : step]))
