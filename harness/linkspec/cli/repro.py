"""`linkspec repro`, which writes a standalone reproducer and a bug report for one case."""

import os
import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from linkspec.cli import options
from linkspec.cli.case import load_case, with_case
from linkspec.cli.options import refuse
from linkspec.report.result import Result
from linkspec.report.text import printable
from linkspec.results import Verdict
from linkspec.toolchain.host import as_operand

if TYPE_CHECKING:
    from linkspec.judge.case import Case
    from linkspec.judge.examine import AnyExamination
    from linkspec.report.verify import Peer


@click.command()
@click.argument("name", metavar="SPEC", type=options.PATH)
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.any_linker
@click.option(
    "--against",
    metavar="CMD",
    multiple=True,
    help="Another linker to compare with. Repeatable. Default: the linkers on PATH.",
)
@options.cc
@options.any_arch
@options.seed
@options.timeout
@options.flag("--force", help="Write into DIR even if it is not empty, overwriting its files.")
def repro(
    name: Path,
    folder: Path,
    linker: str | None,
    against: Sequence[str],
    cc: str,
    arch: str | None,
    seed: str,
    timeout: float,
    force: bool,
) -> None:
    """Write a standalone reproducer and a bug report for one case.

    The reproducer is the case's sources and a shell script that does not need linkspec.

    SPEC is a spec file or the id of a shipped spec. If it has a matrix, add the case's variants,
    as in my.yaml+pie. DIR is a new or empty folder."""
    from linkspec.report.verify import write_files
    from linkspec.suite.suite import Settings

    if os.path.lexists(folder) and not folder.is_dir():
        refuse(f"{folder} is not a folder")
    if folder.is_dir() and any(folder.iterdir()) and not force:
        refuse(f"{folder} is not empty; with --force, repro and its script may overwrite its files")
    settings = Settings([linker] if linker else [], cc, arch, timeout, seed=seed)
    files, outcome = with_case(*load_case(name, seed), settings, partial(_reproduce, against))
    write_files(files, folder)
    script = folder / next(iter(files))
    click.echo(printable(f"{outcome}\nTo see the case: sh {shlex.quote(as_operand(script))}"))


def _reproduce(
    against: Sequence[str], case: "Case", found: "AnyExamination | None", result: Result
) -> tuple[dict[str, bytes], str]:
    """Return the reproducer's files by name, and a sentence on how far its script was verified."""
    from linkmodel.link.options.command import Command
    from linkspec.backends.backend import backend_of
    from linkspec.judge.control.links import OptionControl
    from linkspec.report.bug_report import bug_report, outcome
    from linkspec.report.repro import Bug, Reproducer
    from linkspec.report.verify import choose, make_probe, right_ones
    from linkspec.report.witness.candidates import candidates
    from linkspec.toolchain.build import compiler_for
    from linkspec.toolchain.identity import ask_version, tool_versions

    with tempfile.TemporaryDirectory(prefix="linkspec-") as fresh:
        build = backend_of(case.spec.format).prepare(case.spec, Path(fresh, "case"), case.compiler)
        reproducer = Reproducer(found.spec if found else case.spec, build, case.linker, result)
        if result.verdict is not Verdict.FAIL or found is None:
            said = f"The verdict is {result.verdict}, so the script has no bug to show."
            return reproducer.files(None), said
        peers, is_elf = _other_linkers(case, against), case.spec.format == "elf"
        possible = candidates(found, result.findings, {**result.dialect, **result.assumed})
        control = OptionControl(case.linker.link, case.compiler.arch, Command()) if is_elf else None
        works = bool(control and build.compilations and control.works())
        probe_for = partial(make_probe, case.compiler, Path(fresh))
        verified = choose(reproducer, possible, right_ones(peers), works, probe_for)
        files = reproducer.files(verified.bug if verified else Bug(possible.output, ()))
    versions = {"linker": ask_version(case.linker) or result.linker, "CPU": result.arch}
    versions |= tool_versions(compiler_for(case.spec, case.compiler) if is_elf else None)
    versions.setdefault("compiler", case.compiler.version)
    files[f"{reproducer.stem}.md"] = os.fsencode(bug_report(reproducer, versions, peers, verified))
    return files, outcome(result.linker, verified)


def _other_linkers(case: "Case", against: Sequence[str]) -> "list[Peer]":
    """Judge the case with other linkers. The model is added only if none of them is right."""
    from linkspec.judge.case import judge
    from linkspec.judge.probe import Probes
    from linkspec.report.verify import Peer
    from linkspec.toolchain.identity import ask_version
    from linkspec.toolchain.installed import other_linkers
    from linkspec.toolchain.linker import Linker, ModelLinker, find_linker

    is_elf = case.spec.format == "elf"
    arch = case.compiler.arch if is_elf else None

    def peer(linker: Linker) -> Peer:
        probes = Probes(linker, case.compiler)
        other = replace(case, linker=linker, answers=lambda choice: probes.answer(choice).value)
        with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as folder:
            return Peer(linker, ask_version(linker), judge(other, Path(folder)))

    linkers = [find_linker(each, case.linker.seconds, arch) for each in against]
    if arch and not against:
        linkers = other_linkers(case.linker, arch)
    peers = [peer(linker) for linker in linkers]
    if is_elf and not any(each.is_right for each in peers):
        peers.append(peer(ModelLinker()))
    return peers
