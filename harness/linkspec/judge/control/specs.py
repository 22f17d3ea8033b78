"""Control links for a spec: a small sound link of the same sort, and the options that it `needs`.

A linker that always fails would pass every spec that expects an error, and so might one that merely
lacks an option. So a refusal counts only if the linker can make a similar, sound link.
"""

import re
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from linkmodel.link.errors import LinkFailed
from linkmodel.link.options.command import Command
from linkmodel.link.options.rows import Given
from linkmodel.link.variance.dialect import pinned
from linkspec.backends.backend import CONTROL_SPEC, Backend, Examination, backend_of
from linkspec.backends.elf.trivial_link import Option
from linkspec.judge.control.links import OptionControl
from linkspec.judge.messages import names_symbol
from linkspec.spec.format import Spec
from linkspec.spec.names import object_name
from linkspec.toolchain.build import Build, prepare
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.errors import BuildError
from linkspec.toolchain.linker import Linker, ModelLinker
from linkspec.toolchain.links import Link, make_links
from linkspec.toolchain.process import Finished
from linkspec.toolchain.usage import own_command

_SAYS_IGNORED = re.compile("ignor|unknown|undocumented|not yet implemented|not supported")


def first_mismatch(spec: Spec[Any], build: Build, links: Mapping[str, Link]) -> str | None:
    """Describe the first way in which the links differ from the spec, without using the model."""
    backend = backend_of(spec.format)
    for name, link in links.items():
        facts = spec.expect.get(name)
        if facts and facts.error:
            if not link.was_refused:
                return f"the link of {name} was not refused"
            symbol = facts.error.symbol
            if symbol and not names_symbol(link.finished, symbol, build.own_files):
                return f"the refusal of {name} does not name {symbol}"
            return None
        if link.output is None:
            said = link.finished.text.partition("\n")[0][:200]
            missing = "its output" if name == [*links][-1] else name
            failure = f"the linker {link.finished.ending} without writing {missing}"
            return f"{failure}: {said}" if said else failure
        if not link.output.startswith(backend.magic):
            return f"{name} is not in the {backend.title} format"
    seen = [
        backend.check_file(n, facts, build.folder, is_probe=True)
        for n, facts in spec.expect.items()
    ]
    if spec.run:
        seen.append(backend.run(Examination(spec, build, links, native=False))[0])
    reasons = (r for s in seen for r in (*(f.message for f in s.findings), *s.unchecked_facts))
    return next(reasons, None)


def control_failure(controls: Sequence[Spec[Any]], linker: Linker, cc: Compiler) -> str | None:
    """Describe how the linker fails to make a control link, or return None if it succeeds.

    The link is the first of `controls` that the model shows to be sound, or else the last."""
    backend = backend_of(controls[0].format)
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        for number, control in enumerate(controls):
            build = backend.prepare(control, Path(scratch, str(number)), cc)
            if control is controls[-1] or _is_sound(backend, control, build):
                break
        return first_mismatch(control, build, backend.link(build, linker))


def _is_sound(backend: Backend[Any, Any], control: Spec[Any], build: Build) -> bool:
    if first_mismatch(control, build, backend.link(build, ModelLinker())):
        return False
    return not backend.plan(build.steps[-1], build, pinned()).permitted_errors


def similar_link_failure(
    spec: Spec[Any], build: Build, output: str, linker: Linker, compiler: Compiler
) -> str | None:
    """Describe how the linker fails to make a sound link like that of `output`, if it does fail.

    That link has the same kind of output, the same kinds of input, and those of the options that
    make sense without the spec's symbols."""
    controls = backend_of(spec.format).controls(spec.steps[output], spec, build.folder)
    return control_failure(controls, linker, compiler)


def missing_option(spec: Spec[Any], build: Build, linker: Linker, cc: Compiler) -> str | None:
    """The first of `needs` that the linker refuses, or says that it ignores."""
    if spec.lto and not takes_lto(spec.lto, linker, cc):
        return f"the LTO objects of {spec.lto.partition('-')[0]}"
    takes = _takes_elf_option if spec.format == "elf" else _takes_option
    for need in spec.needs:
        try:
            if not takes(need, spec, build, linker, cc):
                return need
        except LinkFailed as failure:
            raise BuildError(f"needs: {failure}, and no link of the spec gives it one") from None
    return None


@cache
def takes_lto(lto: str, linker: Linker, cc: Compiler) -> bool:
    """Whether the linker has the plugin interface, or reads this compiler's bitcode itself."""
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        build = prepare(Spec.model_validate({**CONTROL_SPEC, "lto": lto}), Path(scratch), cc)
        return all(link.output for link in make_links(build, linker).values())


def _takes_option(need: str, spec: Spec[Any], _: Build, linker: Linker, cc: Compiler) -> bool:
    """Whether the linker neither refuses the option nor says that it ignores it.

    A crash counts as taking it, so that it is never excused as an unknown option."""
    backend, option = backend_of(spec.format), shlex.split(need)
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        build = backend.prepare(backend.controls(option, spec, Path())[-1], Path(scratch), cc)
        done = list(backend.link(build, linker).values())[-1].finished
    name = re.split("[:=]", option[0].lstrip("-/"))[0].lower()
    lines = done.text.lower().splitlines()
    return not done.status and not any(
        name in line and _SAYS_IGNORED.search(line) for line in lines
    )


def _takes_elf_option(need: str, spec: Spec, build: Build, linker: Linker, cc: Compiler) -> bool:
    """Likewise for ELF. A linker that also fails without the option is not excused by it."""
    option, said = _as_used(need, build), []

    def link(arguments: Sequence[str], folder: Path) -> Finished:
        for name, source in spec.sources.items():
            if not object_name(name):  # The option may name this file, such as a script.
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(source.content())
        finished = linker.link(arguments, folder)
        said.append(finished.text)
        return finished

    control = OptionControl(link, cc.arch, Command(given=(Given("", None, option),)))
    inputs = own_command(option, Path()).inputs
    if any(given.is_script or given.name in spec.sources for given in inputs):
        # The spec needs this script's own constructs, so it is tried as it is.
        return control.works(*option) or not control.works()
    if control.refused_options():
        return False
    words = [option[-1], *(keyword for flag, keyword in pairwise(option) if flag == "-z")]
    complains = _SAYS_IGNORED.search(said[0].lower()) and any(_name(w) in said[0] for w in words)
    return not (complains and control.works())


def _as_used(need: str, build: Build) -> Option:
    """The option as the spec's links use it, such as `--wrap=price` for `--wrap`."""
    links = (step for step in build.steps if not step.is_archive)
    used = (o for step in links for o in own_command(step.own_arguments, build.folder).options)
    return next((o for o in used if _name(o[0]) == need.lstrip("-")), tuple(shlex.split(need)))


def _name(word: str) -> str:
    return word.lstrip("-").partition("=")[0]
