"""What a spec can say about the pages of a running program (`run.pages`).

The vocabulary holds only what the kernel decides the same way every time. It has no word for a
file's page that "has not been read yet": on a fault the kernel also maps the neighbours that it
has at hand, so that is a matter of luck.
"""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

PageWord = Literal["shared", "copied", "untouched", "zero-page", "zero-filled"]
Place = Annotated[str, StringConstraints(pattern=r"^[^\s+]+(\+(0x[0-9a-fA-F]+|0|[1-9][0-9]*))?$")]


class PageMoment(BaseModel):
    """The state of some pages at one moment of the run."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    at: str = Field(pattern=r"^(enter|leave) \S+$", description="`enter F` or `leave F`.")
    nth: int = Field(default=1, ge=1, description="Which time that happens.")
    of: str | None = Field(default=None, description="The module. By default, the program.")
    holding: dict[Place, PageWord] = Field(
        default_factory=dict,
        description="A symbol of the module, or `symbol+offset`, to the state of its page. "
        "`shared`: still the file's page, one for all processes. "
        "`copied`: the file's page was written, so this process has its own copy. "
        "`untouched`: a page of zeros that has no memory yet. "
        "`zero-page`: a page of zeros that was only read, and is the kernel's one page of zeros. "
        "`zero-filled`: a page of zeros that was written, and has memory of its own.",
    )
    got: PageWord | None = Field(
        default=None, description="The state of every page that holds a GOT slot of the module."
    )

    @model_validator(mode="after")
    def _states_something(self) -> Self:
        if not self.holding and self.got is None:
            raise ValueError("a moment of `pages` needs `holding` or `got`")
        return self
