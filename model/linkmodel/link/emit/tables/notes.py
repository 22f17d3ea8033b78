"""The notes that the linker makes itself. Those of the inputs are copied like any other section."""

import re

from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.notes import BUILD_ID, NOTE_HEADER, PACKAGE, PROPERTIES, pack_note
from linkmodel.formats.elf.properties import FEATURES, PROPERTY_SECTION, pack_properties
from linkmodel.formats.elf.records import WORD, encode_name
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import Unsupported

_BUILD_ID_SECTION = ".note.gnu.build-id"
_DIGESTS = {"md5": "md5", "sha256": "sha256"}
_DIGESTS |= dict.fromkeys(("default", "sha1", "tree", "fast"), "sha1")


def add_notes(link: Link) -> None:
    _add_properties(link)
    _add_build_id(link)
    if text := link.plan.command.package_metadata:
        note = pack_note(PACKAGE, encode_name(text) + b"\0")
        link.table(".note.package", SHT.NOTE).append(note, WORD.size)


def _add_properties(link: Link) -> None:
    """Rule structure.properties. The output must not claim a protection that its PLT lacks."""
    plan = link.plan
    properties, features = dict(plan.properties.merged), FEATURES[plan.arch.machine]
    link.warnings += (f"ignoring {what}" for what in plan.properties.unknown)
    has_own_code = link.island_sizes or ".plt" in link.tables or ".plt.got" in link.tables
    broken = features.landing_pads if has_own_code and not link.protection else 0
    if link.jumps_by_returning:
        broken |= features.bit("SHSTK")
    if plan.properties.asked.get(features.type, 0) & broken:
        raise Unsupported("an option that forces a protection which this PLT would break")
    if features.type in properties:
        properties[features.type] &= ~broken
    properties = {kind: bits for kind, bits in properties.items() if bits}
    if properties and not plan.script.discards_table(PROPERTY_SECTION):
        note = pack_note(
            PROPERTIES, pack_properties(properties, plan.arch.machine, plan.arch.word_size)
        )
        link.table(PROPERTY_SECTION, SHT.NOTE).append(note, plan.arch.word_size)


def _add_build_id(link: Link) -> None:
    """Reserves the build ID, a hash of the output by which tools find its debug information."""
    style = link.plan.command.build_id
    if style is not None:
        note = pack_note(BUILD_ID, bytes(len(_identify(style, bytearray()))))
        link.table(_BUILD_ID_SECTION, SHT.NOTE).append(note, WORD.size)


def fill_build_id(link: Link, image: bytearray) -> None:
    if (note := link.tables.get(_BUILD_ID_SECTION)) and (style := link.plan.command.build_id):
        identity = _identify(style, image)
        start = note.file_offset + NOTE_HEADER.size + len(BUILD_ID.name)
        image[start : start + len(identity)] = identity


def _identify(style: str, image: bytearray) -> bytes:
    if style in _DIGESTS:
        import hashlib  # It loads OpenSSL, which takes as long as a small link does.

        return hashlib.new(_DIGESTS[style], image, usedforsecurity=False).digest()
    if re.fullmatch(r"0[xX]([-:]*[0-9a-fA-F]{2})+", style):
        return bytes.fromhex(re.sub("[-:]", "", style[2:]))
    raise Unsupported(f"the option --build-id={style}")
