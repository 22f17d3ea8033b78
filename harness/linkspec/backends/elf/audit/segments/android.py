"""Android's packed tables of dynamic relocations, which glibc and musl pass over in silence.

Their entries come through `Image`, and are checked like any others.
"""

from linkmodel.formats.elf.abi import DT
from linkmodel.formats.elf.image import Image
from linkmodel.link.options.command import Command
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "structure.dynamic"
_IGNORED = ("only Android's loader applies such a table",)


def check_android_tables(command: Command, image: Image) -> Faults:
    tags, own = image.tags, image.relocation_format.android_tag
    for tag, is_asked, option in (
        (DT.ANDROID_REL, command.pack_for_android, "--pack-dyn-relocs=android"),
        (DT.ANDROID_RELA, command.pack_for_android, "--pack-dyn-relocs=android"),
        (DT.ANDROID_RELR, command.android_relr_tags, "--use-android-relr-tags"),
    ):
        if tag in tags and not is_asked:
            message = f"there is a DT_{tag.name}, though {option} was not given"
            yield Fault(_RULE, "android", message, _IGNORED)
        elif tag in tags and tag not in (own, DT.ANDROID_RELR):
            yield Fault(_RULE, "format", f"there is a DT_{tag.name} in place of DT_{own.name}")
    if DT.RELR in tags and (command.android_relr_tags or DT.ANDROID_RELR in tags):
        message = "there is a DT_RELR, where DT_ANDROID_RELR should stand alone"
        yield Fault(_RULE, "android-relr", message)
