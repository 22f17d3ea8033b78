"""Makes the specs of control links: small, sound links that resemble one link of a given spec."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from linkmodel.link.options.command import Command, Output
from linkmodel.link.options.parse import parse_command
from linkspec.backends.backend import CONTROL_SPEC
from linkspec.spec.format import Spec
from linkspec.toolchain.usage import own_command

_KIND_OPTIONS = frozenset({"shared", "Bshareable", "pie", "static", "r", "relocatable"})


def control_specs(like: Sequence[str], spec: Spec | None, folder: Path) -> list[Spec]:
    """Return a spec with all of the link's options, and one with only those that choose the kind of
    output, such as `-shared`."""
    assert spec
    command = own_command(tuple(like), folder)
    options = [each for each in command.options if not each[0].startswith(("-l", "--library="))]
    kind = [each for each in options if each[0].lstrip("-") in _KIND_OPTIONS]
    choices = [kind] if kind == options else [options, kind]
    suffix = _library_suffix(spec, command)
    return [_control(spec, [w for option in chosen for w in option], suffix) for chosen in choices]


def _library_suffix(spec: Spec, command: Command) -> str | None:
    """Return `.so` or `.a` if the link reads a library of that kind which the spec builds."""
    made = set(map(os.path.basename, spec.steps))
    is_static = any(given.static for given in command.inputs)
    for kind in (".so", ".a"):
        names = (f"lib{i.name}{kind}" if i.is_library else i.name for i in command.inputs)
        is_possible = kind == ".a" or not (is_static or command.output is Output.RELOCATABLE)
        if is_possible and any(kind in name for name in made & {*map(os.path.basename, names)}):
            return kind
    return None


def _control(spec: Spec, options: Sequence[str], suffix: str | None) -> Spec:
    part = {".so": "-shared control-part.o", ".a": "control-part.o"}
    link = {f"libcontrol{suffix}": part[suffix]} if suffix else {}
    link["control"] = shlex.join([*options, "control-main.o", *(link or ["control-part.o"])])
    output = parse_command(options, Path()).output
    stated: dict[str, object] = {"run": {"exit": 42}}
    if output in (Output.SHARED, Output.RELOCATABLE):
        header = {"type": "dyn" if output is Output.SHARED else "rel"}
        stated = {"expect": {"control": {"header": header}}}
    runtime = "libc" if spec.runtime == "libc" else "bare"
    setup = {"runtime": runtime, "loader": spec.loader, "lto": spec.lto, "link": link}
    control = Spec.model_validate({**CONTROL_SPEC, **setup, **stated})
    beside = {name: s for name, s in spec.sources.items() if name not in spec.objects.values()}
    return control.model_copy(update={"sources": beside | control.sources})
