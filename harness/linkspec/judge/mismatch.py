"""Did a linker do what a spec says? Probes and controls ask this, and no plan may be assumed."""

from collections.abc import Mapping

from linkspec.backends.elf.facts.file_facts import check_file_facts
from linkspec.judge.ending import names_symbol
from linkspec.run.check import Subject, check_run
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build
from linkspec.toolchain.links import Link


def first_mismatch(spec: Spec, build: Build, links: Mapping[str, Link]) -> str | None:
    """The first way in which the links are not seen to be what the spec says, if there is one."""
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
            return f"the linker {link.finished.ending} and made no {name}" + (said and f": {said}")
    seen = [check_file_facts(name, facts, build.folder) for name, facts in spec.expect.items()]
    if spec.run:
        program = build.steps[-1].output
        subject = Subject(
            build.folder, program, {}, lambda *_: None, native=False, against_model=False
        )
        seen.append(check_run(spec.run, subject).observations)
    reasons = (r for s in seen for r in (*(f.message for f in s.findings), *s.unchecked_facts))
    return next(reasons, None)
