"""Supports rubrics in which gcc supplies the start-up code and the C library.

The submission is given only the case's own objects and archives. It may call gcc itself and write
the program. Or it may write one relocatable object, which is then linked as gcc would link it.
Either way, the program is judged against the plan for gcc's link of the original inputs.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import ET, STB
from linkmodel.formats.elf.elf_class import read_header
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.audit.segments.header import OUTPUT
from linkspec.grade.exercise import Exercise
from linkspec.grade.outcome import Refusal
from linkspec.results import Finding
from linkspec.spec.format import Source, Spec
from linkspec.toolchain.errors import BuildError
from linkspec.toolchain.files import read_regular_file
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished

_OBJECT = "linkspec-submitted.o"
_CALLER = "linkspec-caller"
_CALLS_MAIN = "int main(void);\nint linkspec_caller(void) { return main() + 123456789; }\n"


def with_gcc_startup(spec: Spec, options: tuple[str, ...]) -> Spec:
    if spec.runtime == "none":
        raise BuildError("it has start-up code of its own, so leave it out with `without`")
    *earlier, (program, words) = spec.steps.items()
    # Add a second input in place of the start-up object. With only one input, `cp` would pass as a
    # linker.
    sources = {**spec.sources, f"{_CALLER}.c": Source(text=_CALLS_MAIN)}
    link = {**dict(earlier), program: (*options, f"{_CALLER}.o", *words)}
    return spec.model_copy(update={"runtime": "libc", "sources": sources, "link": link})


def link_with_startup(
    exercise: Exercise, linker: Linker, final_linker: Linker, folder: Path, findings: list[Finding]
) -> Finished:
    """Run the submission and, if it wrote an object, finish the link with `final_linker`.

    Only that second link sees the C library, so its refusal counts as the submission's."""
    (step,) = exercise.asked_steps
    arguments = exercise.arguments_of(step)
    finished = linker.link(arguments, folder)
    data = read_regular_file(folder / step.output) if finished.status == 0 else None
    try:
        if data is None or read_header(OUTPUT, data).type != ET.REL:
            return finished
        findings += _check_resolved(data)
    except FormatError:
        return finished  # The audit says what is wrong with it.
    (folder / step.output).rename(folder / _OBJECT)
    inputs, words = arguments[2:], step.arguments
    at = next(n for n in range(2, len(words)) if words[n : n + len(inputs)] == inputs)
    last = final_linker.link([*words[:at], _OBJECT, *words[at + len(inputs) :]], folder)
    if last.status == 0:
        return finished
    account = f"exited with 0, but gcc's link of its object {last.ending}"
    return Refusal(
        last.status, None, finished.stdout, finished.stderr + last.stderr, account=account
    )


def _check_resolved(data: bytes) -> Iterator[Finding]:
    """Require each global name only once, or a submission could leave resolution to gcc's
    linker."""
    symbols = read_elf(OUTPUT, data).symbols
    for name, count in Counter(s.name for s in symbols if s.bind != STB.LOCAL).items():
        if count > 1:
            message = f"the object has {count} global symbols called {name}, where one must serve"
            yield Finding("resolution.only-definition", message, kind="unresolved")
