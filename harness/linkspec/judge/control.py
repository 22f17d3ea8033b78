"""Control links: small sound links that show what a refusal is worth.

A linker that always fails refuses every bad link, and one that lacks an option refuses every link
that has it. So a refusal counts only beside a sound link of the same sort that works.
"""

import os
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import Command, Output
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.judge.mismatch import first_mismatch
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build, prepare
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.linker import Linker, ModelLinker
from linkspec.toolchain.links import make_links
from linkspec.toolchain.usage import own_command

_SOURCES = {
    "control-main.c": "int control(void);\nint main(void) { return control() + 2; }\n",
    "control-part.c": "int control(void) { return 40; }\n",
}
_KIND_OPTIONS = frozenset({"shared", "Bshareable", "pie", "static", "r", "relocatable"})


def why_refusal_is_worthless(
    spec: Spec, build: Build, output: str, linker: Linker, compiler: Compiler
) -> str | None:
    """None if the linker can do a sound link like that of `output`: its kind of output, its kinds
    of input, and its options as far as they make sense without its symbols."""
    command = own_command(spec.steps[output], build.folder)
    options = [
        option for option in command.options if not option[0].startswith(("-l", "--library="))
    ]
    kind = [option for option in options if option[0].lstrip("-") in _KIND_OPTIONS]
    with tempfile.TemporaryDirectory(dir=build.folder.parent) as scratch:
        for number, chosen in enumerate((options, kind)):
            control = _control(
                spec, [w for option in chosen for w in option], _carrier(spec, command)
            )
            folder = Path(scratch, str(number))
            made = prepare(control, folder, compiler)
            if chosen == kind or _is_sound(control, made):
                break
        return first_mismatch(control, made, make_links(made, linker))


def _carrier(spec: Spec, command: Command) -> str | None:
    """The kind of file, beyond objects, that the link reads: `.so` or `.a`."""
    made = set(map(os.path.basename, spec.steps))
    for kind in (".so", ".a"):
        names = [
            os.path.basename(f"lib{i.name}{kind}" if i.is_library else i.name)
            for i in command.inputs
        ]
        is_static = any(given.static for given in command.inputs)
        is_possible = kind == ".a" or not (is_static or command.output is Output.RELOCATABLE)
        if is_possible and any(kind in name and name in made for name in names):
            return kind
    return None


def _control(spec: Spec, options: Sequence[str], carrier: str | None) -> Spec:
    part = {".so": "-shared control-part.o", ".a": "control-part.o"}
    link = {f"libcontrol{carrier}": part[carrier]} if carrier else {}
    link["control"] = shlex.join([*options, "control-main.o", *(link or ["control-part.o"])])
    output = parse_command(options, Path()).output
    stated: dict[str, object] = {"run": {"exit": 42}}
    if output in (Output.SHARED, Output.RELOCATABLE):
        stated = {
            "expect": {"control": {"header": {"type": "dyn" if output is Output.SHARED else "rel"}}}
        }
    control = Spec.model_validate(
        {
            "title": "A sound link of the same sort",
            "runtime": "libc" if spec.runtime == "libc" else "bare",
            "loader": spec.loader,
            "sources": _SOURCES,
            "link": link,
            **stated,
        }
    )
    beside = {name: s for name, s in spec.sources.items() if name not in spec.objects.values()}
    return control.model_copy(update={"sources": beside | control.sources})


def _is_sound(control: Spec, build: Build) -> bool:
    """The model links it beyond doubt, and it works."""
    links = make_links(build, ModelLinker())
    try:
        plan = make_plan(parse_command(build.steps[-1].arguments, build.folder))
    except (LinkFailed, Unsupported):
        return False
    return not plan.permitted_errors and first_mismatch(control, build, links) is None
