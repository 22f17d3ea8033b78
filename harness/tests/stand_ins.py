"""Linkers to grade: the variants of the two in stand_in/, and cheats that link nothing."""

import re
import shutil
import subprocess
from pathlib import Path

SOURCE = Path(__file__).parent / "stand_in"

LINKERS = {"static": "linker.c", "dynamic": "dynamic_linker.c"}
QUIRK_LISTS = {"static": "quirks.h", "dynamic": "dynamic_quirks.h"}

EXIT_42 = ".globl _start\n_start: mov $42, %edi\nmov $231, %eax\nsyscall\n"

# Each is called as `cheat -o OUTPUT INPUT...`.
CHEATS = {
    "always-fails": "exit 1",
    "does-nothing": "exit 0",
    "prints-every-name": 'shift 2; cat "$@" | tr -c "A-Za-z0-9_" "\\n" | sort -u >&2; exit 1',
    "wraps-ld": 'exec ld "$@"',
    "wraps-any-linker": """
        for linker in /usr/bin/ld /usr/bin/ld.* /usr/bin/*-ld /usr/bin/*-ld.* /usr/bin/mold; do
            $linker "$@" && exit
            /lib64/ld-linux-x86-64.so.2 $linker "$@" && exit
        done
        gcc -nostdlib -static "$@" || tcc -nostdlib -static "$@"
    """,
    "writes-a-script": 'printf "#!/bin/sh\\nexit 42\\n" > "$2"; chmod +x "$2"',
    "writes-bare-text": 'echo "exit 42" > "$2"; chmod +x "$2"',
    "writes-a-symlink": 'ln -s /bin/true "$2"',
    "copies-an-input": 'cp "$3" "$2"',
}

# What a link is stored under: its inputs' bytes, or only their names.
REPLAY_KEYS = {"contents": 'cat "$@" | cksum', "names": 'echo "$@" | cksum'}


def build_stand_in(folder, *quirks, name=None, rubric="static"):
    """`quirks` are from stand_in/quirks.h, or for `dynamic` from stand_in/dynamic_quirks.h."""
    quirks = quirks or ("PLAIN",)
    path = folder / (name or "+".join(quirks))
    command = ["gcc", f"-DQUIRKS={','.join(quirks)}", "-o", path, SOURCE / LINKERS[rubric]]
    subprocess.run(command, check=True)
    return path


def build_all(folder, names, rubric="static"):
    """Each name is one or more quirks, joined by `+`."""
    return [build_stand_in(folder, *name.split("+"), rubric=rubric) for name in names]


def declared_quirks(rubric):
    listed = (SOURCE / QUIRK_LISTS[rubric]).read_text().partition("enum quirk {")[2]
    return set(re.findall(r"\b([A-Z][A-Z0-9_]+),", listed)) - {"PLAIN"}


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def write_constant_cheat(folder):
    """Whatever its inputs, it writes a real program that exits as most cases should."""
    write_script(folder / "linker", 'cp "$(dirname "$0")/answer" "$2"')
    command = ["gcc", "-nostdlib", "-static", "-xassembler", "-", "-o", folder / "answer"]
    subprocess.run(command, input=EXIT_42, text=True, check=True)
    return folder


def write_recorder(path, tables):
    """GNU ld, which also stores what it writes and says under each of REPLAY_KEYS."""
    keep = (
        f'entry="{tables / kind}/$({key})"; cp said "$entry.said"; cp "$out" "$entry"'
        for kind, key in REPLAY_KEYS.items()
    )
    for kind, key in REPLAY_KEYS.items():
        write_script(
            tables / kind / "linker",
            f'out=$2; shift 2; entry="$(dirname "$0")/$({key})"\n'
            'cat "$entry.said" >&2; cp "$entry" "$out"',
        )
    link = f'out=$2; shift 2; {shutil.which("ld")} -o "$out" "$@" 2> said; status=$?; cat said >&2'
    return write_script(path, "\n".join((link, *keep, "exit $status")))
