"""`linkspec repro`."""

import os
import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from linkspec.cli import options
from linkspec.cli.case import load_case, with_case
from linkspec.cli.options import refuse
from linkspec.report.result import Result
from linkspec.report.text import printable
from linkspec.toolchain.host import as_operand

if TYPE_CHECKING:
    from linkspec.judge.case import Case
    from linkspec.judge.examine import AnyExamination


@click.command()
@click.argument("name", metavar="SPEC", type=options.PATH)
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.any_linker
@options.cc
@options.any_arch
@options.seed
@options.flag("--force", help="Write into a folder that has files, and over them.")
def repro(
    name: Path, folder: Path, linker: str | None, cc: str, arch: str | None, seed: str, force: bool
) -> None:
    """Write sources and a shell script that show a case without linkspec.

    SPEC is a spec file or a shipped spec's id, with its +variants. DIR is a new or empty folder."""
    from linkspec.backends.backend import backend_of
    from linkspec.report.repro import reproduce
    from linkspec.suite.suite import Settings

    def write(case: "Case", found: "AnyExamination | None", result: Result) -> dict[str, bytes]:
        with tempfile.TemporaryDirectory(prefix="linkspec-") as fresh:
            build = backend_of(case.spec.format).prepare(case.spec, Path(fresh), case.compiler)
            return reproduce(found.spec if found else case.spec, build, case.linker, result)

    if os.path.lexists(folder) and not folder.is_dir():
        refuse(f"{folder} is not a folder")
    if folder.is_dir() and any(folder.iterdir()) and not force:
        refuse(f"{folder} is not empty; with --force, repro and its script may overwrite its files")
    settings = Settings([linker] if linker else [], cc, arch, seed=seed)
    files = with_case(*load_case(name, seed), settings, write)
    for file, data in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).unlink(missing_ok=True)  # A link would lead out of the folder.
        (folder / file).write_bytes(data)
        if data.startswith(b"#!"):
            (folder / file).chmod(0o755)
    script = folder / next(iter(files))
    click.echo(printable(f"To see the case: sh {shlex.quote(as_operand(script))}"))
