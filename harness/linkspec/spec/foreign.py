"""What the specs of Mach-O and PE have in common. Each format has a module of its own records."""

from importlib import import_module

from linkspec.spec.format import FORMATS, Spec


class ForeignSpec(Spec):
    LACKS = ("loader", "when")


def spec_record(format_name: object) -> type[Spec]:
    """ELF's for a name that is no format, so that it reports the mistake."""
    if format_name not in FORMATS[1:]:
        return Spec
    record: type[Spec] = import_module(f"linkspec.spec.{format_name}").RECORD
    return record
