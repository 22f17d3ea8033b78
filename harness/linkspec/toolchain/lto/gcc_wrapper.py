"""gcc's plugin runs `lto-wrapper`, which prints the paths of the objects that it has generated.

A script in its place copies those, and the file in which the plugin has put the linker's
resolutions. A shim imports this module for every link, so the module imports only `os`.
"""

import os
from collections.abc import Sequence

# How the files' names end. They all start with one prefix, and an object's ends with its number.
WRAPPER = "lto-wrapper"  # lld would refuse an option for a plugin that ended otherwise.
RESOLUTIONS, OBJECT = "resolutions", "object"
STATUS = "status"  # That of `lto-wrapper`. It is written only once all objects are copied.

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
    """`setup` has shell commands for the script to run first."""
    paths = {"prefix": prefix, "real": real, "resolutions": resolutions}
    quoted = {name: "'" + each.replace("'", "'\\''") + "'" for name, each in paths.items()}
    endings = {"RESOLUTIONS": RESOLUTIONS, "OBJECT": OBJECT, "STATUS": STATUS}
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o755)) as file:
        file.write(os.fsencode(_SCRIPT.format(setup=setup, **quoted, **endings)))


def watch_gcc(prefix: str, arguments: Sequence[str], words: Sequence[str]) -> Sequence[str]:
    """The arguments, with the script in place of `lto-wrapper`. `words` has them expanded.

    The script exists afterwards only if gcc's plugin would call it."""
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
    """A response file is replaced by a copy at the path `spare`."""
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
