"""Checks the dynamic tags that only Android's loader reads. glibc and musl ignore them.

`Image` unpacks Android's relocation tables, so their entries are checked like any others.
"""

from linkmodel.formats.elf.abi import DT, EM
from linkmodel.formats.elf.image import Image
from linkmodel.link.options.command import Command
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "structure.dynamic"
_IGNORED = ("only Android's loader applies such a table",)
_DT_MEMTAG_MODE, _DT_MEMTAG_HEAP, _DT_MEMTAG_STACK = 0x70000009, 0x7000000B, 0x7000000C


def tagging_tags(command: Command, image: Image) -> dict[int, int]:
    """Return the dynamic tags that `--android-memtag-mode` asks for, with their values."""
    if command.memory_tagging == "none" or image.header.machine != EM.AARCH64:
        return {}
    return {
        _DT_MEMTAG_MODE: command.memory_tagging == "async",
        _DT_MEMTAG_HEAP: command.tag_heap,
        _DT_MEMTAG_STACK: command.tag_stack,
    }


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
