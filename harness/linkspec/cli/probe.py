"""`linkspec probe`, which prints a linker's dialect."""

import tempfile
from pathlib import Path

import click
from click.exceptions import Exit

from linkspec.cli import options
from linkspec.cli.options import refuse
from linkspec.report.text import printable


@click.command()
@options.one_linker
@options.cc
@options.arch
@options.jobs
@options.timeout
def probe(linker: str, cc: str, arch: str, jobs: int, timeout: float) -> None:
    """Find out how a linker behaves where correct linkers differ.

    This set of answers is the linker's dialect. It is printed in the form that `run --dialect`
    reads."""
    from linkmodel.link.variance.dialect import CHOICES
    from linkspec.judge.probe import Answer, format_dialect
    from linkspec.suite.suite import Settings, Suite
    from linkspec.suite.workers import Lost

    choices = [name for name, choice in CHOICES.items() if choice.arch in (None, arch)]
    with tempfile.TemporaryDirectory(prefix="linkspec-") as scratch:
        suite = Suite(Settings((linker,), cc, arch, timeout), Path(scratch))
        if linker in suite.unusable:
            refuse(suite.unusable[linker])
        with suite.pool(suite.probes[linker].answer, jobs) as workers:
            found = dict(workers.map(choices))
    answers = {
        choice: Answer(None, a.message) if isinstance(a, Lost) else a
        for choice, a in ((choice, found[choice]) for choice in choices)
    }
    click.echo(printable(format_dialect(answers)), nl=False)
    if not any(answer.value for answer in answers.values()):
        refuse(f"no probe worked with {linker}; check that it links ELF for {arch}")
    if any(isinstance(answer, Lost) for answer in found.values()):
        raise Exit(2)
    raise Exit(int(any(answer.is_unsound for answer in answers.values())))
