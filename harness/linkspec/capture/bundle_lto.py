"""Saves what a bundle needs to repeat an LTO link of gcc. LLVM needs only its bitcode files.

A bundle has gcc's plugin, the objects that gcc generated, and a script in place of `lto-wrapper`
that returns those objects. They are valid only if the linker chooses the same prevailing
definitions. Otherwise the script calls the machine's own gcc.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from shlex import quote

from linkmodel.link.errors import Unsupported
from linkspec.toolchain.lto.gcc_wrapper import RESOLUTIONS, WRAPPER
from linkspec.toolchain.lto.records import read_gcc

_SCRIPT = """\
#!/bin/sh
prevailing() {{ grep -o 'PREVAILING_DEF.*' "$1" | sort; }}
if [ -f "$0.0" ] && [ "$(prevailing {resolutions})" = "$(prevailing "$0.{RESOLUTIONS}")" ]; then
  count=0
  while [ -f "$0.$count" ]; do  # The plugin removes what it is given.
    cp "$0.$count" "$0.$count.o" && printf '%s\\n' "$0.$count.o" || exit
    count=$((count + 1))
  done
else
  export COLLECT_GCC="${{CC:-gcc}}" COLLECT_GCC_OPTIONS="'-flto'"
  exec "$("$COLLECT_GCC" -print-prog-name={WRAPPER})" "$@"
fi
"""


def has_gcc_plugin(words: Sequence[str]) -> bool:
    return any("/liblto_plugin" in word for word in words)


def has_gcc_ir(files: Iterable[bytes]) -> bool:
    return any(b".gnu.lto_" in data for data in files)


def without_plugin(words: Sequence[str]) -> list[str]:
    """Remove the plugin's options. gcc passes them to every link, but the plugin is not
    portable."""
    kept, rest = [], iter(words)
    for word in rest:
        name, equals, _ = word.partition("=")
        if not word.startswith("-") or name.lstrip("-") not in ("plugin", "plugin-opt"):
            kept.append(word)
        elif not equals:
            next(rest, None)
    return kept


def wrapper_files(wrapper: str, resolutions: str, prefix: str) -> dict[str, bytes]:
    """Return the script that replaces `lto-wrapper`, and its data files, by name.

    `resolutions` is where the plugin will write its resolution file. `prefix` is the common prefix
    of the captured link's LTO records."""
    script = _SCRIPT.format(
        resolutions=quote(resolutions), RESOLUTIONS=RESOLUTIONS, WRAPPER=WRAPPER
    )
    files = {wrapper: os.fsencode(script)}
    with suppress(Unsupported):
        if prefix and (compilation := read_gcc(prefix)):
            files[f"{wrapper}.{RESOLUTIONS}"] = Path(prefix + RESOLUTIONS).read_bytes()
            files |= {f"{wrapper}.{n}": data for n, data in enumerate(compilation.objects or ())}
    return files
