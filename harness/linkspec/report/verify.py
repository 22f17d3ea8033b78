"""Chooses the witness for a failing case's script, by running the script with each candidate.

A script is good if it exits with 1 for the faulty linker and with 0 for every linker that passes
the case. Running it on those rejects any witness that misstates a rule or depends on a layout.
"""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from linkmodel.link.variance.dialect import pinned
from linkspec.report.repro import WRONG, Bug, Probe, Reproducer
from linkspec.report.result import HIDING_CODES
from linkspec.report.text import printable
from linkspec.report.witness.candidates import Candidates
from linkspec.report.witness.kinds import Ending, FileWitness, LinkWitness, RunWitness, Witness
from linkspec.report.witness.stated import stated_witnesses
from linkspec.results import Code, Judgement, Verdict
from linkspec.shipped import SPECS
from linkspec.spec.load import load_spec
from linkspec.toolchain.build import prepare
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.linker import Linker, ModelLinker
from linkspec.toolchain.process import Finished, in_c_locale, run_process

_MOST_TRIES = 5
_SECONDS = 60


@dataclass(frozen=True, eq=False)
class Peer:
    """Another linker, with linkspec's judgement of it on the same case."""

    linker: Linker
    version: str
    judgement: Judgement

    @property
    def is_right(self) -> bool:
        codes = {reason.code for reason in self.judgement.reasons}
        if self.judgement.verdict is Verdict.SKIP:
            return Code.PERMITTED_REFUSAL in codes
        is_clean = self.judgement.verdict in (Verdict.PASS, Verdict.PARTIAL)
        return is_clean and codes.isdisjoint(HIDING_CODES)


def right_ones(peers: Sequence[Peer]) -> list[Peer]:
    """The peers for which the script should exit with 0.

    A peer with a `partial` verdict may have the bug, so it is used only if no peer passes. If even
    the model cannot make the link, every peer is used that has no finding."""
    right = [peer for peer in peers if peer.is_right]
    if any(peer.judgement.verdict is Verdict.PASS for peer in right):
        return [peer for peer in right if peer.judgement.verdict is not Verdict.PARTIAL]
    if all(
        isinstance(p.linker, ModelLinker) and p.judgement.verdict is Verdict.SKIP for p in right
    ):
        return [peer for peer in peers if peer.judgement.verdict is Verdict.PARTIAL] or right
    return right


@dataclass(frozen=True)
class Verified:
    """A test whose script exits with 1 for the faulty linker."""

    bug: Bug
    said: str
    """What the script prints for the faulty linker."""
    statuses: Mapping[Peer, int | None]
    """The script's exit status for each correct linker."""

    @property
    def agreeing(self) -> list[Peer]:
        return [peer for peer, status in self.statuses.items() if status == 0]

    @property
    def misses(self) -> tuple[int, int]:
        """How many correct linkers it blames, and how many it does not clear. Less is better."""
        statuses = list(self.statuses.values())
        return statuses.count(1), len(statuses) - statuses.count(0)


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)  # A symbolic link could lead out of the folder.
        (folder / name).write_bytes(data)
        if data.startswith(b"#!"):
            (folder / name).chmod(0o755)


def run_script(reproducer: Reproducer, bug: Bug, linker: Linker) -> Finished:
    """Writes the script for this linker, and runs it. The variable `LD` would not do, as it is
    split at spaces and takes no placeholders."""
    files = replace(reproducer, linker=linker).files(bug)
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as folder:
        write_files(files, Path(folder))
        command, env = ["/bin/sh", next(iter(files))], in_c_locale() | {b"LD": b""}
        return run_process(command, Path(folder), seconds=_SECONDS + linker.seconds, env=env)


def choose(
    reproducer: Reproducer,
    candidates: Candidates,
    right: Sequence[Peer],
    has_control: bool,
    probe_for: Callable[[str, str], Probe | None],
) -> Verified | None:
    """The best test. None if every candidate misses the bug, or clears no correct linker."""
    blank = Bug(candidates.output, (), candidates.may_refuse, has_control, candidates.stripping)

    def verify(bug: Bug) -> Verified | None:
        faulty = run_script(reproducer, bug, reproducer.linker)
        if faulty.status != 1:
            return None
        statuses = {peer: run_script(reproducer, bug, peer.linker).status for peer in right}
        return Verified(bug, faulty.text, statuses)

    tried: list[Verified] = []
    if candidates.runs_wrongly and reproducer.run:
        tried += filter(None, [verify(replace(blank, witnesses=[RunWitness()]))])
    # A wrong run is the most convincing evidence. But under another layout a wrong address may
    # happen to do no harm, so the script also tests the file.
    also = [RunWitness()] if tried and not any(tried[0].misses) else []
    for witness in _false_ones(reproducer, blank, candidates.witnesses)[:_MOST_TRIES]:
        if verified := verify(replace(blank, witnesses=[witness, *also])):
            if not any(verified.misses):
                return verified
            tried.append(verified)
    if not tried:
        return None
    best = min(tried, key=lambda each: each.misses)
    # A correct linker may fail the test because it has another dialect. The script then probes
    # for that dialect first.
    own = reproducer.result.dialect
    for peer in right:
        for choice, answer in peer.judgement.dialect.items():
            differs = best.statuses[peer] != 0 and own.get(choice, answer) != answer
            if differs and (probe := probe_for(choice, answer)):
                guarded = verify(replace(best.bug, probes=(*best.bug.probes, probe)))
                best = guarded if guarded and guarded.misses < best.misses else best
    return best if best.agreeing or not right else None


def make_probe(compiler: Compiler, scratch: Path, choice: str, answer: str) -> Probe | None:
    """A test for one answer to a dialect choice. None if a script cannot test for it."""
    spec = load_spec(SPECS / "dialect" / f"{choice}.yaml").under(pinned({choice: answer}))
    if spec is None or spec.lto:
        return None
    build = prepare(spec, Path(tempfile.mkdtemp(dir=scratch)), compiler)
    output = next((name for name in spec.expect if name in spec.steps), build.steps[-1].output)
    witnesses: list[Witness] = [RunWitness()] if spec.run else []
    if facts := spec.expect.get(output):
        witnesses += [LinkWitness(Ending.IS_REFUSED)] if facts.error else stated_witnesses(facts)
    return Probe(choice, answer, spec, build, Bug(output, witnesses)) if witnesses else None


def _false_ones(reproducer: Reproducer, blank: Bug, possible: Sequence[Witness]) -> list[Witness]:
    """The witnesses that are false of the faulty linker's output. One script tries them all."""
    about_file = [each for each in possible if isinstance(each, FileWitness)]
    if not about_file:
        return list(possible)
    bug = replace(blank, witnesses=about_file, has_control=False)
    lines = run_script(reproducer, bug, reproducer.linker).text.splitlines()
    return [w for w in about_file if printable(f"{WRONG}{bug.output}: {w.says}") in lines]
