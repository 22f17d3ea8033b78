"""Witnesses about the resolutions that a linker gives to gcc's plugin, which writes them to a file.

A wrong resolution stops the model before it has a plan. So each statement and its opposite are both
candidates, and only one of them can be false for the faulty linker and true for a correct one.
"""

from collections.abc import Iterator

from linkspec.report.witness.kinds import FileWitness, Query, one_of
from linkspec.results import Finding
from linkspec.toolchain.build import Build
from linkspec.toolchain.steps import Step

_OPTION = "-fresolution="


def lto_witnesses(build: Build, step: Step, finding: Finding) -> Iterator[FileWitness]:
    path = next((word.partition(_OPTION)[2] for word in step.arguments if _OPTION in word), None)
    if not path or not finding.rule.startswith("lto."):
        return
    name = finding.subject.removeprefix(f"{step.output}: ")
    if finding.rule == "lto.visible":
        found = Query("was_told", path, "", name, "_IRONLY$")
        says = f"the compiler should not be told that only IR uses {name}"
        yield FileWitness(says, one_of(found, "no"), (finding.rule,))
        return
    for file in (each.object for each in build.compilations if each.object in finding.message):
        found = Query("was_told", path, file, name, "^PREVAILING")
        for should, answer in (("should", "yes"), ("should not", "no")):
            says = f"the compiler {should} be told that {name} in {file} prevails"
            yield FileWitness(says, one_of(found, answer), (finding.rule,))
