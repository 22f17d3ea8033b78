"""A case as its sources and a shell script, for a bug report to people who lack linkspec.

Every word of a spec reaches the script through `shlex.quote`, or as a comment line of its own.
"""

import os
import signal
from collections.abc import Iterator, Sequence
from shlex import join, quote
from typing import Any

from linkspec.backends.backend import Backend, backend_of
from linkspec.report.result import Result
from linkspec.report.text import body, printable
from linkspec.run.behaviour_facts import LOADER_STATUS
from linkspec.run.cpu import RuntimeCpu
from linkspec.run.cpus import CPUS
from linkspec.run.native.qemu import SYSTEM_FOLDERS
from linkspec.run.subject import ABSENT
from linkspec.spec.file_facts import CommonFacts
from linkspec.spec.format import Run, Spec
from linkspec.spec.names import stage_names
from linkspec.toolchain.build import Build
from linkspec.toolchain.host import as_typed
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.steps import Step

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
    show "$from$LD" {arguments}
  else
    show "$from"$LD {arguments}
  fi
  status=$?
  case $status in 126 | 127) exit 125 ;; esac
}}
"""


def reproduce(spec: Spec, build: Build, linker: Linker, result: Result) -> dict[str, bytes]:
    """The files by name, the script's first. `spec` is as it reads under the linker's dialect, and
    `build` is fresh, so that it holds no output."""
    backend, files = backend_of(spec.format), _inputs(spec, build)
    stem = "repro"
    while any(name.startswith(f"{stem}.") for name in build.own_files):
        stem += "_"
    run = spec.run if backend.runs_on_linux and spec.run and not spec.run.board else None
    if run and run.stdout is not None:
        files[f"{stem}.expected"] = run.stdout.encode()
    lines = ["#!/bin/sh", *_opening_comment(spec, result)]
    lines.append(_opening(f"{stem}.sh", build, linker))
    if folders := sorted({os.path.dirname(step.output) for step in build.steps} - {""}):
        lines.append(f"mkdir -p -- {join(folders)}")
    lines += (f"show {_command_line(c.command)} || exit 125" for c in build.compilations)
    for step in build.steps:
        lines += ["", *_step(backend, step, spec.expect.get(step.output))]
    if run and run.rebind:
        lines += ["", "echo 'The program is not run: it takes linkspec to rebind its slots.'"]
    elif run:
        cpu = CPUS[result.arch]
        lines += ["", *_run(run, build.steps[-1].output, stem, cpu)]
    elif spec.run:
        lines += ["", "echo 'The program is not run: it takes linkspec to load it.'"]
    closing = "Everything ended as it should. The contents of the files were not checked."
    lines += ["", f"echo '{closing}'"]
    return {f"{stem}.sh": os.fsencode("\n".join(lines) + "\n")} | files


def _inputs(spec: Spec, build: Build) -> dict[str, bytes]:
    """The sources and the runtime's files: all in the folder that the compiler did not write."""
    compiled = {name for c in build.compilations for name in (c.object, *stage_names(c.source))}
    paths = {p.relative_to(build.folder).as_posix(): p for p in sorted(build.folder.rglob("*"))}
    names = (name for name in paths if name in spec.sources or name not in compiled)
    return {name: paths[name].read_bytes() for name in names if paths[name].is_file()}


def _opening_comment(spec: Spec, result: Result) -> list[str]:
    lines = [spec.title, "", f"With {result.linker}, linkspec's verdict was: {result.verdict}"]
    lines += (line for line in body(result) if not line.startswith("  again: "))
    if result.dialect:
        answers = ", ".join(f"{choice}: {answer}" for choice, answer in result.dialect.items())
        lines += ["", f"Sound linkers may differ here. This script expects {answers}."]
    return [f"# {line}".rstrip() for line in printable("\n".join(lines)).split("\n")]


def _command_line(words: Sequence[str]) -> str:
    return join([as_typed(words[0]), *words[1:]])


def _opening(script: str, build: Build, linker: Linker) -> str:
    """It defines `link_to OUTPUT ARGUMENTS...`, which adds `-o` if the linker takes that option."""

    def for_shell(line: str) -> str:
        """`join` has put every word with a placeholder in single quotes."""
        line = line.replace("'{inputs}'", '"$@"').replace("'{output}'", '"$output"')
        return line.replace("{output}'", '\'"$output"').replace("{output}", "'\"$output\"'")

    takes_o = any("-o" in step.arguments for step in build.steps if not step.is_archive)
    words = ["-o", "{output}", "{inputs}"] if takes_o else ["{inputs}"]
    command, arguments = map(for_shell, (_command_line(linker.command(words)), join(words)))
    return _OPENING.format(script=script, command=command, arguments=arguments)


def _wrong_line(message: str) -> str:
    return f"wrong {quote(printable(message))}"


def _step(backend: Backend[Any, Any], step: Step, facts: CommonFacts | None) -> Iterator[str]:
    output = quote(step.output)
    if step.is_archive:
        yield f"rm -f -- {output}"
        yield f"show {_command_line(backend.archive_command(step))} || exit 125"
        return
    words = list(step.arguments)
    if "-o" in words:
        at = words.index("-o")
        del words[at : at + 2]
    yield f"link_to {output} {join(words)}"
    if facts and facts.error:
        about = f" ({facts.error.symbol})" if facts.error.symbol else ""
        message = f"the link of {step.output} should be refused: {facts.error.kind}{about}"
        yield f'[ "$status" -gt 0 ] && [ "$status" -lt 128 ] || {_wrong_line(message)}'
        return
    yield f'[ "$status" = 0 ] && [ -f {output} ] || {_wrong_line(f"{step.output} should link")}'
    if dump := backend.dump(facts.model_fields_set if facts else ()):
        yield f"show {join(dump)} {output}"
    if facts:
        stated = facts.model_dump_json(exclude_unset=True, warnings=False)
        yield f"printf '%s\\n' {quote(printable(f'{step.output} should have {stated}'))}"


def _qemu_root(cpu: RuntimeCpu) -> Iterator[str]:
    yield f"qemu=$(command -v {cpu.qemu[0]}) || {{ echo 'Install qemu-user.'; exit 125; }}"
    yield "# The CPU's libraries, with no loader's cache that could lead to the host's."
    yield 'root=$scratch/root && mkdir -p "$root/etc" && : >"$root/etc/ld.so.cache" || exit 125'
    yield f'ln -s {join(str(cpu.system_root / name) for name in SYSTEM_FOLDERS)} "$root"'
    yield "ulimit -c 0"


def _start(program: str, variables: Sequence[str], cpu: RuntimeCpu) -> str:
    if not cpu.is_host:
        settings = (word for variable in variables for word in ("-E", variable))
        return f'env -i "$qemu" -L "$root" {join([*cpu.qemu[1:], *settings, f"./{program}"])}'
    # env would take a name that holds an equals sign for one more variable.
    starter = ["/bin/sh", "-c", 'exec "$0"'] if "=" in program else []
    return join(["env", "-i", *variables, *starter, f"./{program}"])


def _run(run: Run, program: str, stem: str, cpu: RuntimeCpu) -> Iterator[str]:
    variables = [f"{name}={value}" for name, value in {"LD_LIBRARY_PATH": ".", **run.env}.items()]
    if not cpu.is_host and "," in "".join(variables):
        yield "echo 'The program is not run: qemu cannot pass on a variable that holds a comma.'"
        return
    yield "here=$PWD"
    if run.replace or not cpu.is_host:
        yield "scratch=$(mktemp -d) || exit 125"
        yield "trap 'rm -rf -- \"$scratch\"' EXIT"
    if not cpu.is_host:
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
    yield f'[ "$status" {test} ] || {_wrong_line(f"{program} should {should}")}'
    if run.stdout is not None:
        message = f"{program} should write what {stem}.expected holds"
        yield f'diff "$here/{stem}.expected" "$here/{stem}.stdout" || {_wrong_line(message)}'
    if run.got or run.binds or run.pages:
        yield "echo 'What the spec says of the GOT, bindings or pages is not checked here.'"
