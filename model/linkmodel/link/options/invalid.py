"""Options that no linker can carry out: the value, or the combination, is in no linker's manual.

A linker may warn and go on, so these are looked for only once a link has been refused.
"""

import json
import re
from collections.abc import Iterator
from itertools import accumulate

from linkmodel.link.options.command import Command
from linkmodel.link.options.rows import INTEGER, Given, text

_GLOB = r"(?:\\.|\[[!^]?.[^\]]*\]|[^\\[])*"
_LEVEL = ("0*[0-3]", "a level from 0 to 3")
_COUNT = ("0*[1-9][0-9]*", "a number above zero")
_JOBS = ("all|[0-9]*", "a number of jobs, or `all`")
_REPORTS = "cet lam lam-u48 lam-u57 bti gcs pauth execute-only zicfilp-unlabeled zicfilp-func-sig"
_REPORTS += " zicfiss"
_WORDS = {
    **{f"z:{name}-report": "none warning error" for name in _REPORTS.split()},
    "z:gcs-report-dynamic": "none warning error",
    "z:start-stop-visibility": "default protected hidden internal",
    "z:gcs": "always never implicit",
    "z:zicfiss": "always never implicit",
    "z:zicfilp": "unlabeled func-sig never implicit",
    "android-memtag-mode": "none async sync",
    "sort-section": "name alignment none",
    "target2": "abs rel got-rel",
    "pack-dyn-relocs": "none relr android android+relr",
    "compress-debug-sections": "none zlib zlib-gnu zlib-gabi zstd",
    "call-graph-profile-sort": "none hfsort cdsort",
    "bp-compression-sort": "none function data both",
    "bp-startup-sort": "none function",
    "rsp-quoting": "posix windows",
    "color-diagnostics": "auto always never",
    "save-temps": "resolution preopt promote internalize import opt precodegen prelink"
    " combinedindex",
}
# By the name of an option: the form of its value, and that form in words.
_FORMS = {
    **{
        name: (rf"({'|'.join(map(re.escape, words.split()))})(:[0-9]+)?", f"one of: {words}")
        for name, words in _WORDS.items()
    },
    "lto-O": _LEVEL,
    "lto-CGO": _LEVEL,
    "lto-partitions": _COUNT,
    "threads": _COUNT,
    "shuffle-sections": (f"({_GLOB}=)?-?0*{INTEGER}", "a seed, or a pattern, = and a seed"),
    "thinlto-jobs": _JOBS,
    "thinlto-object-suffix-replace": (".*;.+", "`old;new`"),
    "thinlto-prefix-replace": (".*;.+", "`old;new`"),
    "build-id": (
        "|none|fast|md5|sha1|sha256|tree|uuid|xx|0[xX].*",
        "a known style, or hexadecimal digits after 0x",
    ),
    "compress-sections": (".*=(none|zlib|zstd)(:[0-9]+)?", "`pattern=none`, `=zlib` or `=zstd`"),
    "z:dead-reloc-in-nonalloc": (f"{_GLOB}=0*{INTEGER}", "a pattern, then = and a number"),
    "split-stack-adjust-size": (f"0*{INTEGER}", "a size"),
    "remap-inputs": ("[^=]*=.*", "a pattern, then = and a file"),
    "undefined-glob": (_GLOB, "a pattern whose brackets are closed"),
    "why-live": (_GLOB, "a pattern whose brackets are closed"),
    "warn-backrefs-exclude": (_GLOB, "a pattern whose brackets are closed"),
}
# What `-plugin-opt` calls some of those, for the plugins of gcc and LLVM alike.
_FOR_PLUGIN = {
    "O": "lto-O",
    "jobs=": "thinlto-jobs",
    "lto-partitions=": "lto-partitions",
    "thinlto-object-suffix-replace=": "thinlto-object-suffix-replace",
    "thinlto-prefix-replace=": "thinlto-prefix-replace",
}
_BRACKETS = ((("start-group", "("), ("end-group", ")")), (("start-lib",), ("end-lib",)))
_OWN_ORDER = ("symbol-ordering-file", "bp-compression-sort", "bp-startup-sort")


def invalid_options(command: Command, is_for_arm: bool) -> Iterator[str]:
    # Some linkers read only the last value of an option.
    for name, (given, value) in dict(map(_spelled_out, command.given)).items():
        if name in _FORMS and value is not None and not re.fullmatch(_FORMS[name][0], value):
            yield f"{given.typed} needs {_FORMS[name][1]}"
        if name.endswith("-page-size") and _count_bits(text(given)) > 1:
            yield f"{given.typed} needs a power of two"
        if name in _OWN_ORDER and value != "none" and command.has("call-graph-ordering-file"):
            yield f"{given.typed} and --call-graph-ordering-file each give the order of sections"
        if name in ("cmse-implib", "in-implib") and not is_for_arm:
            yield f"{given.typed} asks for secure gateways, which only Arm has"
        if name == "package-metadata" and not _is_metadata(text(given)):
            yield f"{given.typed} needs JSON, or two hexadecimal digits after each %"
    yield from _contradictions(command)


def _contradictions(command: Command) -> Iterator[str]:
    is_object = command.has("r", "i", "relocatable")
    if is_object and command.has("shared", "Bshareable"):
        yield "an output cannot be both relocatable (-r) and a shared library (-shared)"
    if is_object and command.requested("z:nosectionheader"):
        yield "the output of -r needs section headers, and -z nosectionheader leaves them out"
    if command.emit_relocations and command.strip == "all" and not is_object:
        yield "the records of --emit-relocs need the symbol table, and --strip-all leaves it out"
    if command.has("z:ifunc-noplt") and command.text_relocations is False:
        yield "-z ifunc-noplt has the loader patch code, which -z text forbids"
    if command.requested("execute-only") and command.has("no-rosegment"):
        yield "--no-rosegment puts constants with the code, which --execute-only makes unreadable"
    for start, end in _BRACKETS:
        steps = ((given.name in start) - (given.name in end) for given in command.given)
        if min(accumulate(steps), default=0) < 0:
            yield f"--{end[0]} has no --{start[0]} before it"


def _spelled_out(given: Given) -> tuple[str, tuple[Given, str | None]]:
    for prefix, name in _FOR_PLUGIN.items() if given.name == "plugin-opt" else ():
        if text(given).startswith(prefix):
            return name, (given, text(given).removeprefix(prefix))
    return given.name, (given, given.value)


def _count_bits(digits: str) -> int:
    return int(digits, 0).bit_count() if re.fullmatch(INTEGER, digits) else 0


def _is_metadata(value: str) -> bool:
    """Older linkers take plain JSON, and newer ones undo percent-encoding."""
    if not re.search(r"%(?![0-9A-Fa-f]{2}|\[)", value):
        return True
    try:
        json.loads(value)
    except ValueError:
        return False
    return True
