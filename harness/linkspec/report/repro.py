"""A case as its sources and a shell script, for a bug report to people who lack linkspec.

Every word of a spec reaches the script through `shlex.quote`, or as a comment line of its own.
"""

import os
import shutil
import signal
from collections.abc import Iterator, Sequence
from shlex import join, quote

from linkmodel.arch import ARCHES
from linkspec.report.result import Result
from linkspec.report.text import body, printable
from linkspec.run.behaviour_facts import LOADER_STATUS
from linkspec.run.cpu import Cpu
from linkspec.run.cpus import CPUS
from linkspec.run.host import is_host, system_root
from linkspec.run.native.qemu import SYSTEM_FOLDERS
from linkspec.run.subject import ABSENT
from linkspec.spec.format import FileFacts, Run, Spec
from linkspec.spec.names import CPU_HEADER
from linkspec.toolchain.build import START_SOURCE, Build
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.steps import Step, archive_command

_OPENING = """\
#
# To try another linker, set LD to its command:  LD=ld.lld sh {script}
# Exit status: 1 if a link, or the program, does not end as it should; 125 if the inputs cannot be
# built; else 0. What is in the files is printed for you to read, and not checked.
set -uf
export LC_ALL=C
LD=${{LD-}} from=
case ${{LD%% *}} in /*) ;; */*) from=$PWD/ ;; esac
cd -- "$(dirname -- "$0")" || exit 125

show() {{ printf '+ %s\\n' "$*"; "$@"; }}
wrong() {{ printf 'WRONG: %s\\n' "$1"; exit 1; }}
link_to() {{
  output=$1
  shift
  rm -f -- "$output"
  if [ -z "$LD" ]; then
    show {command}
  elif [ -f "$from$LD" ]; then
    show "$from$LD" -o "$output" "$@"
  else
    show "$from"$LD -o "$output" "$@"
  fi
  status=$?
  case $status in 126 | 127) exit 125 ;; esac
}}
"""
_READELF = {
    "sections": "-S",
    "segments": "-l",
    "relocations": "-r",
    "needed": "-d",
    "exports": "--dyn-syms",
}


def reproduce(spec: Spec, build: Build, linker: Linker, result: Result) -> dict[str, bytes]:
    """The files by name, the script's first. `spec` is as it reads under the linker's dialect."""
    files = {name: source.content() for name, source in spec.sources.items()}
    for name in (name for name in (START_SOURCE, CPU_HEADER) if (build.folder / name).is_file()):
        files[name] = (build.folder / name).read_bytes()
    stem = "repro"
    while any(name.startswith(f"{stem}.") for name in build.own_files):
        stem += "_"
    if spec.run and spec.run.stdout is not None:
        files[f"{stem}.expected"] = spec.run.stdout.encode()
    lines = ["#!/bin/sh", *opening_comment(spec, result)]
    lines.append(_OPENING.format(script=f"{stem}.sh", command=_linker_command(linker)))
    folders = sorted({os.path.dirname(step.output) for step in build.steps} - {""})
    lines += [f"mkdir -p -- {join(folders)}"] * bool(folders)
    lines += (f"show {command_line(c.command)} || exit 125" for c in build.compilations)
    for step in build.steps:
        lines += ["", *_step(step, spec.expect.get(step.output))]
    if spec.run and spec.run.rebind:
        lines += ["", "echo 'The program is not run: it takes linkspec to rebind its slots.'"]
    elif spec.run:
        cpu = CPUS[ARCHES[result.arch].machine]
        lines += ["", *_run(spec.run, build.steps[-1].output, stem, cpu)]
    lines += [
        "",
        "echo 'Everything ended as it should. The contents of the files were not checked.'",
    ]
    return {f"{stem}.sh": os.fsencode("\n".join(lines) + "\n")} | files


def opening_comment(spec: Spec, result: Result) -> list[str]:
    lines = [spec.title, "", f"With {result.linker}, linkspec's verdict was: {result.verdict}"]
    lines += (line for line in body(result) if not line.startswith("  again: "))
    if result.dialect:
        answers = ", ".join(f"{choice}: {answer}" for choice, answer in result.dialect.items())
        lines += ["", f"Sound linkers may differ here. This script expects {answers}."]
    return _comment(lines)


def _comment(texts: Sequence[str]) -> list[str]:
    return [f"# {line}".rstrip() for line in printable("\n".join(texts)).split("\n")]


def command_line(words: Sequence[str]) -> str:
    """A program on PATH goes by its name, which also means something on another machine."""
    name = os.path.basename(words[0])
    return join([name if shutil.which(name) == words[0] else words[0], *words[1:]])


def _linker_command(linker: Linker) -> str:
    words = [command_line(linker.words[:1])]
    places_output = any("{output}" in word for word in linker.words)
    inputs = '"$@"' if places_output else '-o "$output" "$@"'
    for word in linker.words[1:]:
        pieces = (quote(piece) if piece else "" for piece in word.split("{output}"))
        words.append(inputs if word == "{inputs}" else '"$output"'.join(pieces) or "''")
    return " ".join(words if "{inputs}" in linker.words else [*words, inputs])


def wrong_line(message: str) -> str:
    return f"wrong {quote(printable(message))}"


def _step(step: Step, facts: FileFacts | None) -> Iterator[str]:
    output = quote(step.output)
    if step.is_archive:
        yield from (f"rm -f -- {output}", f"show {join(archive_command(step))} || exit 125")
        return
    yield f"link_to {join(step.arguments[1:])}"  # The first is -o.
    if facts and facts.error:
        about = f" ({facts.error.symbol})" if facts.error.symbol else ""
        message = f"the link of {step.output} should be refused: {facts.error.kind}{about}"
        yield f'[ "$status" -gt 0 ] && [ "$status" -lt 128 ] || {wrong_line(message)}'
        return
    yield f'[ "$status" = 0 ] && [ -f {output} ] || {wrong_line(f"{step.output} should link")}'
    if facts and (stated := facts.model_dump_json(exclude_unset=True, warnings=False)) != "{}":
        views = dict.fromkeys(_READELF.get(key, "-s") for key in sorted(facts.model_fields_set))
        yield f"show readelf -W {' '.join(views)} {output}"
        yield f"printf '%s\\n' {quote(printable(f'{step.output} should have {stated}'))}"


def _qemu_root(cpu: Cpu) -> Iterator[str]:
    yield f"qemu=$(command -v {cpu.qemu[0]}) || {{ echo 'Install qemu-user.'; exit 125; }}"
    yield "# The CPU's libraries, with no loader's cache that could lead to the host's."
    yield 'root=$scratch/root && mkdir -p "$root/etc" && : >"$root/etc/ld.so.cache" || exit 125'
    yield f'ln -s {join(str(system_root(cpu) / name) for name in SYSTEM_FOLDERS)} "$root"'
    yield "ulimit -c 0"


def _start(program: str, variables: Sequence[str], cpu: Cpu) -> str:
    if not is_host(cpu):
        settings = (word for variable in variables for word in ("-E", variable))
        return f'env -i "$qemu" -L "$root" {join([*cpu.qemu[1:], *settings, f"./{program}"])}'
    # env would take a name that holds an equals sign for one more variable.
    starter = ["/bin/sh", "-c", 'exec "$0"'] * ("=" in program)
    return join(["env", "-i", *variables, *starter, f"./{program}"])


def _run(run: Run, program: str, stem: str, cpu: Cpu) -> Iterator[str]:
    variables = [f"{name}={value}" for name, value in {"LD_LIBRARY_PATH": ".", **run.env}.items()]
    if not is_host(cpu) and "," in "".join(variables):
        yield "echo 'The program is not run: qemu cannot pass on a variable that holds a comma.'"
        return
    yield "here=$PWD"
    if run.replace or not is_host(cpu):
        yield "scratch=$(mktemp -d) || exit 125"
        yield "trap 'rm -rf -- \"$scratch\"' EXIT"
    if not is_host(cpu):
        yield from _qemu_root(cpu)
    if run.replace:
        yield 'cp -R . "$scratch/copy" && cd "$scratch/copy" || exit 125'
    for library, stand_in in run.replace.items():
        if os.path.isabs(library) or ".." in library.split("/"):
            yield "exit 125  # The spec replaces a file outside its folder."
            return
        yield f"show rm -f -- {quote(library)}"
        if stand_in != ABSENT:
            if folder := os.path.dirname(library):
                yield f"mkdir -p -- {quote(folder)}"
            yield f'show cp -- "$here"/{quote(stand_in)} {quote(library)} || exit 125'
    command = _start(program, variables, cpu)
    yield f"chmod +x {quote(program)}"
    yield f"printf '+ %s\\n' {quote(printable(command))}"
    yield f'{command} </dev/null >"$here/{stem}.stdout"'
    yield "status=$?"
    yield f'cat "$here/{stem}.stdout"'
    yield 'echo "exit status $status"'
    if run.signal:
        test, should = f"= {128 + signal.Signals[run.signal]}", f"die of {run.signal}"
    elif run.exit is not None:
        test, should = f"= {run.exit}", f"exit with {run.exit}"
    else:
        test, should = f"-lt {LOADER_STATUS}", "run to its end"
    yield f'[ "$status" {test} ] || {wrong_line(f"{program} should {should}")}'
    if run.stdout is not None:
        message = f"{program} should write what {stem}.expected holds"
        yield f'diff "$here/{stem}.expected" "$here/{stem}.stdout" || {wrong_line(message)}'
    if run.got or run.binds or run.pages:
        yield "echo 'What the spec says of the GOT, bindings or pages is not checked here.'"
