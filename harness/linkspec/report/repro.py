"""Writes a case as its sources and a shell script, for people who do not have linkspec.

For a failing case, the script tests only whether the bug shows, so that it can serve
`git bisect run`. For any other case, it tests that each link and the program end as they should.

A spec must not be able to inject commands. So its text goes into the script only through
`shlex.quote`, or on a comment line.
"""

import os
import re
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from shlex import join, quote
from typing import Any

from linkmodel.arch import ARCHES
from linkspec.backends.backend import Backend, backend_of
from linkspec.report.result import Result
from linkspec.report.text import body, printable
from linkspec.report.witness.kinds import Ending, FileWitness, LinkWitness, RunWitness, Witness
from linkspec.run.behaviour_facts import LOADER_STATUS
from linkspec.run.cpu import RuntimeCpu
from linkspec.run.cpus import CPUS
from linkspec.run.native.qemu import SYSTEM_FOLDERS
from linkspec.run.subject import ABSENT
from linkspec.spec.format import Run, Spec
from linkspec.spec.names import stage_names
from linkspec.toolchain.build import Build
from linkspec.toolchain.files import LARGEST_OUTPUT
from linkspec.toolchain.host import HOST_ARCH, as_typed, gnu_tool
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.steps import Step

WRONG = "WRONG: "
_QUERIES = Path(__file__).with_name("witness") / "elf.awk"
_LINK_SECONDS, _RUN_SECONDS = 120, 20

_OPENING = """\
#
# To try another linker, name it:  sh {stem}.sh ld.lld   or   LD=ld.lld sh {stem}.sh
# Exit status: 1 if {one}; 0 if not; 125 if that cannot be told.
set -uf
export LC_ALL=C
LD=${{*:-${{LD-}}}} from= verdict=0 timer= seconds={seconds}
case ${{LD%% *}} in
  '' | /*) ;;
  */*) from=$PWD/ ;;
  *) for prefix in {prefixes}; do
    command -v "$prefix${{LD%% *}}" >/dev/null && LD=$prefix$LD && break
  done ;;
esac
cd -- "$(dirname -- "$0")" || exit 125
timeout --foreground 9 true 2>/dev/null && timer='timeout --foreground'
ulimit -c 0

show() {{ printf '+ %s\\n' "$*"; "$@"; }}
wrong() {{ printf 'WRONG: %s\\n' "$1"; verdict=1; }}
unsure() {{ printf 'CANNOT TELL: %s\\n' "$1"; [ $verdict = 1 ] || verdict=125; }}
finish() {{ [ $verdict != 0 ] || printf '%s\\n' "$1"; exit $verdict; }}
give_up() {{ unsure "$1"; exit $verdict; }}
call() {{ printf '+ %s\\n' "$*"; ${{timer:+$timer $seconds}} "$@" >{stem}.log 2>&1; }}
link_to() {{
  output=$1
  shift
  rm -f -- "$output"
  if [ -z "$LD" ]; then
    call {command}
  elif [ -f "$from$LD" ]; then
    call "$from$LD" {arguments}
  else
    call "$from"$LD {arguments}
  fi
  status=$?
  cat {stem}.log
  [ $status = 0 ] || echo "the linker's exit status is $status"
  case $status in 126 | 127) give_up 'the linker cannot be started' ;; esac
}}
linked() {{ [ $status = 0 ] && [ -f "$output" ]; }}
refused() {{ [ $status != 0 ] && [ $status != 124 ] && [ $status -lt 128 ]; }}"""

_CHECK = """\
check() {{
  answer=$(file=./$output symbols={symbols} objdump={objdump} awk "$(cat {stem}.awk)
    BEGIN {{ load(); $2 }}")
  case $? in 0) printf 'right: %s\\n' "$1" ;; 1) wrong "$1" ;; *) unsure "$1" ;; esac
  printf '%s\\n' "$answer"
}}"""

_CONTROL = "\t.globl _start\n_start:\t.long 0\n"
_TRY_CONTROL = """\
if ! trial=$(can_link); then
  printf '%s\\n' "$trial"
  give_up 'the linker cannot make even a trivial program'
fi"""
_ENDINGS = {
    Ending.LINKS: "linked",
    Ending.IS_REFUSED: "! linked",
    Ending.IS_CLEAN: f'refused || {{ linked && [ $(wc -c <"$output") -le {LARGEST_OUTPUT} ]; }}',
    Ending.NAMES: "linked || grep -qFw -e {words} {log}",
    Ending.AVOIDS: "linked || ! grep -qF -e {words} {log}",
}


@dataclass(frozen=True)
class Bug:
    """What the script of a failing case tests."""

    output: str
    """The output of the faulty link."""
    witnesses: Sequence[Witness]
    may_refuse: bool = False
    """A correct linker may refuse that link, so the script exits with 0 on a refusal."""
    has_control: bool = False
    """The script first links a trivial program. If even that fails, it exits with 125."""
    stripping: tuple[str, ...] = ()
    """Options that strip the output. A second link without them tells where the symbols are."""
    probes: "tuple[Probe, ...]" = ()
    """If one of them exits with 0, the linker has a dialect in which the witnesses do not hold."""


@dataclass(frozen=True)
class Probe:
    """A test for whether a linker gives one answer to a dialect choice, from the choice's spec."""

    choice: str
    answer: str
    spec: Spec[Any]
    build: Build
    test: Bug


@dataclass(frozen=True)
class Reproducer:
    spec: Spec[Any]
    """The spec with the `when` branch that applies to the linker's dialect."""
    build: Build
    """A fresh build, whose folder holds no linker's output yet."""
    linker: Linker
    result: Result
    probe: Probe | None = None
    """Set if this is the script of a probe, which the main script calls."""

    @cached_property
    def stem(self) -> str:
        """The prefix for the generated files. It avoids the names of the spec's own files."""
        stem = "repro"
        while any(name.startswith(f"{stem}.") for name in self.build.own_files):
            stem += "_"
        return stem

    @property
    def backend(self) -> Backend[Any, Any]:
        return backend_of(self.spec.format)

    @property
    def run(self) -> Run | None:
        """The spec's `run`, if a shell script can start the program."""
        run = self.spec.run
        return run if run and self.backend.runs_on_linux and not (run.board or run.rebind) else None

    def files(self, bug: Bug | None) -> dict[str, bytes]:
        """The contents of all files by name. The script comes first."""
        stem, files = self.stem, _inputs(self.spec, self.build)
        tests = [each.test for each in _file_witnesses(bug)]
        lines = ["#!/bin/sh", *self._comment(), self._opening(bug)]
        if tests:
            files[f"{stem}.awk"] = _queries(" ".join(map(str, tests))).encode()
            lines += self._checker(bug)
        if bug and bug.has_control:
            files[f"{stem}.control.s"] = _CONTROL.encode()
            lines += self._control()
        if self.run and self.run.stdout is not None:
            files[f"{stem}.expected"] = self.run.stdout.encode()
        lines.append("")
        if bug and bug.has_control:
            lines.append(_TRY_CONTROL)
        for probe in bug.probes if bug else ():
            own = Reproducer(probe.spec, probe.build, self.linker, self.result, probe)
            folder = f"{stem}.{probe.choice}.{probe.answer}"
            files |= {f"{folder}/{name}": data for name, data in own.files(probe.test).items()}
            says = (
                f"The bug does not apply to this linker's dialect, {probe.choice}: {probe.answer}."
            )
            lines.append(f"LD=${{LD:+$from$LD}} sh {folder}/{own.stem}.sh >/dev/null 2>&1 &&")
            lines.append(f"  finish {_text(says)}")
        lines += self._compilations(bug)
        lines += self._bug(bug) if bug else self._whole_case()
        return {f"{stem}.sh": os.fsencode("\n".join(lines) + "\n")} | files

    def _comment(self) -> list[str]:
        result, lines = self.result, [self.spec.title, ""]
        if self.probe:
            lines.append("Correct linkers differ in this. The script only finds out the answer.")
        else:
            lines.append(f"With {result.linker}, linkspec's verdict was: {result.verdict}")
            lines += (line for line in body(result) if not line.startswith("  again: "))
        if result.dialect and not self.probe:
            answers = ", ".join(f"{choice}: {answer}" for choice, answer in result.dialect.items())
            lines += ["", f"Correct linkers may differ here. This script expects {answers}."]
        return [f"# {line}".rstrip() for line in printable("\n".join(lines)).split("\n")]

    def _opening(self, bug: Bug | None) -> str:
        """The shell functions. `link_to OUTPUT ARGUMENTS...` adds `-o` if the linker takes it."""

        def for_shell(line: str) -> str:
            """Replaces the placeholders, which `join` has put in single quotes, by variables."""
            line = line.replace("'{inputs}'", '"$@"').replace("'{output}'", '"$output"')
            return line.replace("{output}'", '\'"$output"').replace("{output}", "'\"$output\"'")

        takes_o = any("-o" in step.arguments for step in self.build.steps if not step.is_archive)
        words = ["-o", "{output}", "{inputs}"] if takes_o else ["{inputs}"]
        may_hang = bug and LinkWitness(Ending.IS_CLEAN) in bug.witnesses
        one = "the bug shows" if bug else "a link or the program does not end as it should"
        # As for `--linker`, `lld` means `ld.lld`, and `ld` means the one for the case's CPU.
        cross = self._tool("ld").removesuffix("ld") if self.spec.format == "elf" else ""
        return _OPENING.format(
            prefixes=f"{cross}ld. {cross} ld." if cross else "ld.",
            stem=self.stem,
            one=f"the linker's answer is other than {self.probe.answer}" if self.probe else one,
            seconds=f"{self.linker.seconds:g}" if may_hang else _LINK_SECONDS,
            command=for_shell(_command_line(self.linker.command(words))),
            arguments=for_shell(join(words)),
        )

    def _tool(self, name: str) -> str:
        return quote(gnu_tool(name, ARCHES[self.result.arch]))

    def _checker(self, bug: Bug | None) -> Iterator[str]:
        symbols = f"{self.stem}.unstripped" if bug and bug.stripping else ""
        yield _CHECK.format(stem=self.stem, symbols=symbols, objdump=self._tool("objdump"))
        yield 'for tool in awk od; do command -v $tool >/dev/null || give_up "no $tool"; done'

    def _control(self) -> Iterator[str]:
        name, arch = f"{self.stem}.control", ARCHES[self.result.arch]
        options = [] if arch.name == HOST_ARCH else ["-m", arch.emulation]
        assemble = self.build.compilations[0].command[:-4]  # Less `-c SOURCE -o OBJECT`.
        yield "can_link() ("
        yield f"  show {_command_line([*assemble, '-c', f'{name}.s', '-o', f'{name}.o'])} &&"
        yield f"    link_to {join([name, *options, f'{name}.o'])} && linked"
        yield ") 2>&1"

    def _compilations(self, bug: Bug | None) -> Iterator[str]:
        if folders := sorted({os.path.dirname(step.output) for step in self.build.steps} - {""}):
            yield f"mkdir -p -- {join(folders)}"
        for each in self.build.compilations:
            yield f"show {_command_line(each.command)} || exit 125"
            yield from self._labels(each.object, bug)

    def _labels(self, made: str, bug: Bug | None) -> Iterator[str]:
        labels = {label for each in _file_witnesses(bug) for label in each.test.labels()}
        own = sorted(f"{n}={section}:{at},local" for file, n, section, at in labels if file == made)
        if own:
            words = join(word for each in own for word in ("--add-symbol", each))
            yield "# The output's symbol table will tell where these places went."
            yield f"show {self._tool('objcopy')} {words} {quote(f'./{made}')} || exit 125"

    def _make(self, step: Step) -> Iterator[str]:
        yield ""
        if step.is_archive:
            yield f"rm -f -- {quote(step.output)}"
            yield f"show {_command_line(self.backend.archive_command(step))} || exit 125"
            return
        words = list(step.arguments)
        if "-o" in words:
            at = words.index("-o")
            del words[at : at + 2]
        yield f"link_to {join([step.output, *words])}"

    def _unstripped(self, step: Step, bug: Bug) -> Iterator[str]:
        """The link has the real output's name, which may be written into the file."""
        kept = tuple(word for word in step.arguments if word not in bug.stripping)
        yield from self._make(replace(step, arguments=kept))
        yield "# That link was not stripped. It serves only to tell where the symbols are."
        yield f"rm -f {self.stem}.unstripped"
        yield f'linked && mv -- "$output" {self.stem}.unstripped'

    def _bug(self, bug: Bug) -> Iterator[str]:
        run = self.run if RunWitness() in bug.witnesses else None
        if LinkWitness(Ending.IS_CLEAN) in bug.witnesses:
            yield f"ulimit -f {LARGEST_OUTPUT // 256}"
        for step in self.build.steps:
            if step.output == bug.output and bug.stripping and _file_witnesses(bug):
                yield from self._unstripped(step, bug)
            yield from self._make(step)
            if step.output == bug.output:
                yield from self._faulty_link(bug)
                if not run:
                    break
            elif not step.is_archive:
                yield f"linked || give_up {_text(f'{step.output} does not link')}"
            if not step.is_archive:
                yield from self._labels(step.output, bug)
        if run:
            yield ""
            yield from _run(run, self.build.steps[-1].output, self.stem, CPUS[self.result.arch])
        if not bug.witnesses:
            yield from self._dump(bug.output)
            yield "unsure 'this script has no test for the bug; see the comment at its top'"
        yield "finish 'The bug does not show.'"

    def _faulty_link(self, bug: Bug) -> Iterator[str]:
        endings = [each for each in bug.witnesses if isinstance(each, LinkWitness)]
        for each in endings:
            if each.ending in (Ending.IS_REFUSED, Ending.NAMES, Ending.AVOIDS):
                yield "linked || refused || give_up 'the linker neither links nor refuses'"
            test = _ENDINGS[each.ending].replace("{log}", f"{self.stem}.log")
            says = f"{bug.output} {each.ending.value} {each.words}".rstrip()
            yield f"{test.replace('{words}', quote(each.words))} || wrong {_text(says)}"
        if endings:
            return
        if bug.may_refuse:
            yield "refused && finish 'The link is refused, so this bug does not show.'"
        yield f"linked || give_up {_text(f'{bug.output} does not link')}"
        for witness in _file_witnesses(bug):
            yield f"check {_text(f'{bug.output}: {witness.says}')} \\\n  {quote(str(witness.test))}"

    def _whole_case(self) -> Iterator[str]:
        for step in self.build.steps:
            yield from self._make(step)
            facts = self.spec.expect.get(step.output)
            if facts and facts.error:
                about = f" ({facts.error.symbol})" if facts.error.symbol else ""
                message = f"the link of {step.output} should be refused: {facts.error.kind}{about}"
                yield f"refused || {{ wrong {_text(message)}; exit 1; }}"
            elif not step.is_archive:
                yield f"linked || {{ wrong {_text(f'{step.output} should link')}; exit 1; }}"
                yield from self._dump(step.output)
        yield ""
        if run := self.run:
            yield from _run(run, self.build.steps[-1].output, self.stem, CPUS[self.result.arch])
        elif self.spec.run:
            needed = "rebind its slots" if self.spec.run.rebind else "load it"
            yield f"echo 'The program is not run: only linkspec can {needed}.'"
        yield "finish 'Everything ended as it should. The contents of the files were not checked.'"

    def _dump(self, output: str) -> Iterator[str]:
        facts = self.spec.expect.get(output)
        if dump := self.backend.dump(facts.model_fields_set if facts else ()):
            yield f"show {join([*dump, output])}"
        if facts:
            stated = facts.model_dump_json(exclude_unset=True, warnings=False)
            yield f"printf '%s\\n' {_text(f'{output} should have {stated}')}"


def _file_witnesses(bug: Bug | None) -> list[FileWitness]:
    return [each for each in bug.witnesses if isinstance(each, FileWitness)] if bug else []


def _queries(calls: str) -> str:
    """The functions of elf.awk that these calls need. Empty lines separate its functions."""
    opening, *blocks = _QUERIES.read_text().strip().split("\n\n")
    functions = {re.findall(r"^function (\w+)", block, re.M)[0]: block for block in blocks}
    needed, waiting = set[str](), [f"load() {calls}"]
    while waiting:
        called = set(re.findall(r"(\w+)\(", waiting.pop())).intersection(functions) - needed
        needed |= called
        waiting += (functions[name] for name in called)
    return "\n\n".join([opening, *(functions[n] for n in functions if n in needed)]) + "\n"


def _inputs(spec: Spec, build: Build) -> dict[str, bytes]:
    """The sources and the runtime's files, which are all files that the compiler did not write."""
    compiled = {name for c in build.compilations for name in (c.object, *stage_names(c.source))}
    paths = {p.relative_to(build.folder).as_posix(): p for p in sorted(build.folder.rglob("*"))}
    names = (name for name in paths if name in spec.sources or name not in compiled)
    return {name: paths[name].read_bytes() for name in names if paths[name].is_file()}


def _command_line(words: Sequence[str]) -> str:
    return join([as_typed(words[0]), *words[1:]])


def _text(message: str) -> str:
    return quote(printable(message))


def _qemu_root(cpu: RuntimeCpu) -> Iterator[str]:
    yield f"qemu=$(command -v {cpu.qemu[0]}) || give_up 'Install qemu-user.'"
    yield "# A root with the target's libraries. Its empty ld.so.cache hides the host's."
    yield 'root=$scratch/root && mkdir -p "$root/etc" && : >"$root/etc/ld.so.cache" || exit 125'
    yield f'ln -s {join(str(cpu.system_root / name) for name in SYSTEM_FOLDERS)} "$root"'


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
    yield f'${{timer:+$timer {_RUN_SECONDS}}} {command} </dev/null >"$here/{stem}.stdout"'
    yield "status=$?"
    yield f'cat "$here/{stem}.stdout"'
    yield 'echo "exit status $status"'
    if run.signal:
        test, should = f"= {128 + signal.Signals[run.signal]}", f"die of {run.signal}"
    elif run.exit is not None:
        test, should = f"= {run.exit}", f"exit with {run.exit}"
    else:
        test, should = f"-lt {LOADER_STATUS} -a $status != 124", "run to its end"
    yield f'[ "$status" {test} ] || wrong {_text(f"{program} should {should}")}'
    if run.stdout is not None:
        message = f"{program} should write what {stem}.expected holds"
        yield f'diff "$here/{stem}.expected" "$here/{stem}.stdout" || wrong {_text(message)}'
    if run.got or run.binds or run.pages:
        yield "echo 'What the spec says of the GOT, bindings or pages is not checked here.'"
