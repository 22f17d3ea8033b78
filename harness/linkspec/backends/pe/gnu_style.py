"""Translating a link.exe command line for GNU ld, so that one spec can test both."""

from collections.abc import Iterable, Sequence

from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.pe.command import Option, as_option, is_without_effect
from linkmodel.pe.exports import parse_export
from linkspec.toolchain.errors import BuildError, MissingTool

# By default GNU ld exports every symbol, and imports data that was not declared as an import.
_PINNED = ("--exclude-all-symbols", "--disable-auto-import", "--disable-runtime-pseudo-reloc")
_WORDS = {
    "dll": "--shared",
    "noentry": "-e 0",
    "entry": "-e {}",
    "out": "-o {}",
    "implib": "--out-implib {}",
    "def": "{}",
    "include": "--require-defined {}",
    "wholearchive": "--whole-archive {} --no-whole-archive",
    "base": "--image-base {}",
    "fixed": "--disable-dynamicbase --disable-reloc-section",
    "subsystem": "--subsystem {}",
    "force:multiple": "--allow-multiple-definition",
    "opt:ref": "--gc-sections",
    "opt:noref": "",
    "opt:noicf": "",
    "delayload": "",  # A delay-load library from dlltool replaces the import library.
}


class NoSuchOption(MissingTool):
    def __str__(self) -> str:
        return f"a linker in the style of GNU ld has nothing like {self.tool}"


def translate(arguments: Sequence[str], def_file: str) -> tuple[list[str], str]:
    """Returns GNU ld's arguments, and the exports to write to `def_file`, as it has no option for
    them.

    Raises NoSuchOption. An option that link.exe lacks is passed on unchanged."""
    words, exports = [*_PINNED], []
    for word in arguments:
        option = as_option(word)
        if option and option.name == "export":
            try:
                exports.append(f"{parse_export(option.value)}\n")
            except (LinkFailed, Unsupported) as error:
                raise BuildError(str(error)) from None
        elif option is None or (word.startswith("-") and not _is_known(option)):
            words.append(word)
        elif option.name == "opt":
            words += (w for each in option.value.split(",") for w in _spell(Option("opt", each)))
        elif not is_without_effect(option):
            words += _spell(option)
    return [*words, def_file] if exports else words, "".join(exports)


def _is_known(option: Option) -> bool:
    return option.name in ("opt", "force", *_WORDS) or is_without_effect(option)


def _spell(option: Option) -> Iterable[str]:
    whole = f"{option.name}:{option.value}"
    form = _WORDS.get(whole.lower(), _WORDS.get(option.name))
    if form is None or ("{}" in form and not option.value):
        raise NoSuchOption(f"/{whole}".rstrip(":"), "")
    return (word.replace("{}", option.value) for word in form.split())
