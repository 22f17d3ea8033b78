"""Records an LTO link of gcc, by putting a script in place of `lto-wrapper`.

gcc's plugin runs `lto-wrapper`, which prints the paths of the objects that it generated. The script
copies those objects, and the file in which the plugin wrote the linker's resolutions. A shim
imports this module for every link, so it must import nothing slow.
"""

import os
from collections.abc import Sequence

# The suffixes of the recorded files. They share one prefix, and each object also has a number.
WRAPPER = "lto-wrapper"  # lld would refuse an option for a plugin that ended otherwise.
RESOLUTIONS, OBJECT = "resolutions", "object"
STATUS = "status"  # The exit status of `lto-wrapper`, written once all objects are copied.

_SCRIPT = """\
#!/bin/sh
{setup}keep() {{ command -p cp -- "$1" {prefix}"$2" 2>/dev/null; }}
keep {resolutions} {RESOLUTIONS}
objects=$({real} "$@")
status=$?
[ -z "$objects" ] || printf '%s\\n' "$objects" | {{
  count=0
  while IFS= read -r path; do keep "$path" {OBJECT}$count || exit; count=$((count + 1)); done
}} && echo $status 2>/dev/null >{prefix}{STATUS}
[ -z "$objects" ] || printf '%s\\n' "$objects"
exit $status
"""


def write_wrapper(path: str, prefix: str, real: str, resolutions: str, setup: str = "") -> None:
    """Write the script at `path`. `setup` holds shell commands for it to run first."""
    paths = {"prefix": prefix, "real": real, "resolutions": resolutions}
    quoted = {name: "'" + each.replace("'", "'\\''") + "'" for name, each in paths.items()}
    endings = {"RESOLUTIONS": RESOLUTIONS, "OBJECT": OBJECT, "STATUS": STATUS}
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o755)) as file:
        file.write(os.fsencode(_SCRIPT.format(setup=setup, **quoted, **endings)))


def watch_gcc(prefix: str, arguments: Sequence[str], words: Sequence[str]) -> Sequence[str]:
    """Return the linker's arguments, with the script in place of `lto-wrapper`.

    `words` is the same arguments with response files expanded. The script is written only if gcc's
    plugin would call it."""
    options = []
    for previous, word in zip(("", *words), words, strict=False):
        if previous.lstrip("-") == "plugin-opt":
            options.append(word)
        elif word.lstrip("-").startswith("plugin-opt="):
            options.append(word.partition("=")[2])
    real = next((option for option in options if option.endswith(f"/{WRAPPER}")), None)
    named = [option.partition("=")[2] for option in options if option.startswith("-fresolution=")]
    if not (real and named) or any(o.startswith(("-nop", "-ltrans-objects")) for o in options):
        return arguments
    script = prefix + WRAPPER
    try:
        changed = [_replaced(w, real, script, f"{prefix}words{n}") for n, w in enumerate(arguments)]
        if changed != list(arguments):
            write_wrapper(script, prefix, real, named[-1])
            if os.access(script, os.X_OK):  # The file system may be mounted `noexec`.
                return changed
            os.unlink(script)
    except OSError:
        pass
    return arguments


def _replaced(word: str, real: str, script: str, spare: str) -> str:
    """Replace the path `real` in one argument. A response file is edited in a copy at `spare`."""
    if word == real or word.endswith(f"plugin-opt={real}"):
        return word.removesuffix(real) + script
    if not (word.startswith("@") and os.path.isfile(word[1:])):
        return word
    with open(word[1:], "rb") as file:
        text = os.fsdecode(file.read())
    if _escaped(real) not in text:
        return word
    with open(spare, "wb") as copy:
        copy.write(os.fsencode(text.replace(_escaped(real), _escaped(script))))
    return f"@{spare}"


def _escaped(word: str) -> str:
    return "".join(f"\\{each}" if each.isspace() or each in "\\'\"" else each for each in word)
