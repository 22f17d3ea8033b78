"""What a spec with `format: pe` can state."""

from linkspec.spec.foreign import ForeignSpec


class PeSpec(ForeignSpec):
    PROGRAM = "app.exe"
    ARCHIVES = (".a", ".lib")

    arch: tuple[str, ...] = ("x86_64",)


RECORD = PeSpec
