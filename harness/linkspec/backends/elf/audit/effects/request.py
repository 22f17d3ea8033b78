"""One option that makes a request, with the wording of its faults and reasons."""

from typing import NamedTuple

from linkspec.backends.elf.audit.tally import Fault
from linkspec.results import Code, Reason


class Request(NamedTuple):
    name: str
    values: list[str]
    """The option's value, for each time that it was given."""

    @property
    def value(self) -> str:
        return self.values[-1]

    def __str__(self) -> str:
        option = f"-z {self.name[2:]}" if self.name.startswith("z:") else f"--{self.name}"
        return f"{option}={self.value}" if self.value else option

    def ignored(self, message: str, *details: str) -> Fault:
        return Fault("structure.options", self.name, f"{message}, despite {self}", details)

    def unchecked(self, why: str) -> Reason:
        message = f"the effect of {self} was not checked: {why}"
        return Reason(Code.UNCHECKED_OPTION, message, str(self))
