"""A case of Mach-O or PE as its sources and a shell script, which links but cannot run them."""

import os
from shlex import join, quote

from linkspec.backends.backend import backend_of
from linkspec.report.repro import command_line, opening_comment, wrong_line
from linkspec.report.result import Result
from linkspec.report.text import printable
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build
from linkspec.toolchain.linker import Linker

_OPENING = """\
#
# To try another linker, set LD to its command. Exit status: 1 if a link does not end as it should;
# 125 if the inputs cannot be built; else 0. What is in the files is printed, and not checked.
set -uf
export LC_ALL=C
LD=${LD-} from=
case ${LD%% *} in /*) ;; */*) from=$PWD/ ;; esac
cd -- "$(dirname -- "$0")" || exit 125

show() { printf '+ %s\\n' "$*"; "$@"; }
wrong() { printf 'WRONG: %s\\n' "$1"; exit 1; }
"""


def reproduce_foreign(spec: Spec, build: Build, linker: Linker, result: Result) -> dict[str, bytes]:
    """The files by name, the script's first. `build` is fresh, so it holds no output."""
    form = backend_of(spec.format)
    made = {compilation.object for compilation in build.compilations}
    paths = {p.relative_to(build.folder).as_posix(): p for p in sorted(build.folder.rglob("*"))}
    files = {name: p.read_bytes() for name, p in paths.items() if p.is_file() and name not in made}
    script = "repro.sh"
    while script in build.own_files:
        script = "_" + script
    lines = ["#!/bin/sh", *opening_comment(spec, result), _OPENING]
    folders = sorted({os.path.dirname(step.output) for step in build.steps} - {""})
    lines += [f"mkdir -p -- {join(folders)}"] * bool(folders)
    lines += (f"show {command_line(c.command)} || exit 125" for c in build.compilations)
    for step in build.steps:
        output, facts = quote(step.output), spec.expect.get(step.output)
        lines += ["", f"rm -f -- {output}"]
        if step.is_archive:
            command = command_line(form.archive_command(step))
            lines.append(f"show {command} || exit 125")
            continue
        lines += (
            f'if [ -z "$LD" ]; then show {command_line(linker.command(step.arguments))}',
            f'else show "$from"$LD {join(step.arguments)}; fi',
            "status=$?",
            "case $status in 126 | 127) exit 125 ;; esac",
        )
        if facts and facts.error:
            complaint = wrong_line(f"the link of {step.output} should be refused")
            lines.append(f'[ "$status" -gt 0 ] && [ "$status" -lt 128 ] || {complaint}')
            continue
        complaint = wrong_line(f"{step.output} should link")
        lines.append(f'[ "$status" = 0 ] && [ -f {output} ] || {complaint}')
        lines.append(f"show {join(form.dump)} {output}")
        if facts:
            stated = facts.model_dump_json(exclude_unset=True, warnings=False)
            lines.append(
                f"printf '%s\\n' {quote(printable(f'{step.output} should have {stated}'))}"
            )
    lines += ["", "echo 'Every link ended as it should. Nothing was checked or run.'"]
    return {script: os.fsencode("\n".join(lines) + "\n")} | files
