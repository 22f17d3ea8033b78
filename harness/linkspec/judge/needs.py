"""Does the linker take the options that a spec `needs`?

Each is tried on a trivial object. A linker that fails without the option too is not excused by it.
"""

import shlex
from collections.abc import Sequence
from pathlib import Path

from linkmodel.arch.table import Arch
from linkmodel.link.errors import LinkFailed
from linkmodel.link.options.command import Command
from linkspec.judge.option_control import Control, Option
from linkspec.spec.format import Spec
from linkspec.spec.names import object_name
from linkspec.toolchain.build import Build, BuildError
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished
from linkspec.toolchain.usage import own_command


def missing_option(spec: Spec, build: Build, linker: Linker, arch: Arch) -> str | None:
    """The first of `needs` that the linker refuses, or says that it ignores."""
    for need in spec.needs:
        try:
            if not _takes(_as_used(need, build), spec, linker, arch):
                return need
        except LinkFailed as failure:
            raise BuildError(f"needs: {failure}, and no link of the spec gives it one") from None
    return None


def _as_used(need: str, build: Build) -> Option:
    """`--wrap` stands for the spec's own `--wrap=price`."""
    links = (step for step in build.steps if not step.is_archive)
    used = (o for step in links for o in own_command(step.own_arguments, build.folder).options)
    return next((o for o in used if _name(o[0]) == need.lstrip("-")), tuple(shlex.split(need)))


def _name(word: str) -> str:
    return word.lstrip("-").partition("=")[0]


def _takes(option: Option, spec: Spec, linker: Linker, arch: Arch) -> bool:
    said = []

    def link(arguments: Sequence[str], folder: Path) -> Finished:
        for name, source in spec.sources.items():
            if not object_name(name):  # The option may name it, as it may a script.
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(source.content())
        finished = linker.link(arguments, folder)
        said.append(finished.text)
        return finished

    control = Control(link, arch, Command(options=(option,)))
    if any(given.is_script for given in own_command(option, Path()).inputs):
        # What is needed is the script's language, so no other script can stand in for it.
        return control.works(*option) or not control.works()
    if control.refused_options():
        return False
    complains = any(word in said[0].lower() for word in ("ignor", "unknown"))
    return not (complains and _name(option[-1]) in said[0] and control.works())
