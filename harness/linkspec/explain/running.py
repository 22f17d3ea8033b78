"""The run: the GOT as the loader left it, each lazy binding, the ending and the pages."""

from linkspec.explain.layout import Lines, command, indented, paragraph, shortened, spelled, table
from linkspec.explain.resolution import own_targets
from linkspec.judge.examine import Examination
from linkspec.run.pages_table import page_table
from linkspec.run.subject import CannotReplace, Subject, launching, loaded_files
from linkspec.run.trace import Meaning, Slot, Snapshot, Trace
from linkspec.spec.format import Run

RELOCATIONS = {"plt": "JUMP_SLOT", "got": "GLOB_DAT", "ifunc": "IRELATIVE"}
PAGE_STATES = {
    "shared": "still the file's page, one for all processes",
    "copied": "written to, so this process has its own copy",
    "untouched": "zeros that have no memory yet",
    "zero-page": "zeros that were only read, and are the kernel's one page of zeros",
    "zero-filled": "zeros that were written to, and have memory of their own",
}


def tell_run(found: Examination, run: Run, trace: Trace) -> Lines:
    program = found.build.steps[-1].output
    subject = Subject(found.build.folder, program, found.plans, lambda *_: None, native=False)
    env = {"LD_LIBRARY_PATH": "."} if len(trace.modules) > 1 else {}
    words = [f"{name}={value}" for name, value in (env | run.env).items()]
    yield from ("", *(command(["env", *words, f"./{program}"]) if words else [f"  $ ./{program}"]))
    for library, stand_in in run.replace.items():
        yield from paragraph(f"For this run {library} is {stand_in}.")
    if len(trace.modules) > 1:
        others = ", ".join(module for module in trace.modules if module != program)
        yield from paragraph(f"The kernel maps {program} and its loader. Also loaded: {others}.")
    names = {
        module: {target.name for target in own_targets(found.plans[file], found.build.own_files)}
        for module, file in loaded_files(run, subject).items()
        if file in found.plans
    }
    yield from _tell_tables(trace, names)
    yield from _tell_ending(trace, found)
    try:
        with launching(run, subject) as launch:
            pages = page_table(launch)
    except CannotReplace:
        return
    if pages:
        yield from paragraph("Its pages at the end, with the permissions of their segments:")
        rows = [
            (p.module, f"{p.start:#x}", p.pages, p.permissions, p.state, "GOT" * p.holds_got)
            for p in pages
        ]
        yield from table(("module", "address", "pages", "segment", "state", "holds"), rows)
        states = {str(page.state) for page in pages}
        yield from (
            "",
            *(f"  {state}: {text}" for state, text in PAGE_STATES.items() if state in states),
        )


def _holds(meaning: Meaning) -> str:
    return str(meaning._replace(name=spelled(meaning.name) or "the IFUNC's choice"))


def _tell_tables(trace: Trace, names: dict[str, set[str]]) -> Lines:
    def is_own(module: str, slot: Slot) -> bool:
        return slot.name in names.get(module, ())

    def rows(snapshot: Snapshot) -> dict[tuple[str, int], Slot]:
        slots = ((module, slot) for module, got in snapshot.items() for slot in got.slots)
        return {(module, slot.offset): slot for module, slot in slots if is_own(module, slot)}

    def tell(snapshot: Snapshot) -> list[str]:
        cells = [
            (module, f"{offset:#x}", RELOCATIONS[slot.kind], spelled(slot.name), _holds(slot.holds))
            for (module, offset), slot in rows(snapshot).items()
        ]
        return table(("module", "slot", "relocation", "for", "holds"), cells)

    if trace.start and rows(trace.start):
        yield from paragraph(
            "The GOT when the loader hands over to the program. A lazy slot still leads back into "
            "the PLT, and from there to the loader's resolver."
        )
        yield from tell(trace.start)
        for module, got in trace.start.items():
            if "resolver" in got.reserved and any(
                s.kind == "plt" and is_own(module, s) for s in got.slots
            ):
                words = ", ".join(f"GOT[{n}] {word}" for n, word in enumerate(got.reserved))
                yield from ("", f"  {module}'s reserved words: {words}")
    visits = [visit for visit in trace.visits if is_own(visit.module, visit.slot)]
    if visits:
        yield from paragraph(
            "A call through a lazy slot visits the resolver, which looks the name up, writes the "
            "slot and goes on to the function. Once the slot is bound, calls go straight there."
        )
        cells = [
            (
                n,
                v.module,
                f"{v.slot.offset:#x}",
                spelled(v.slot.name),
                _holds(v.slot.holds),
                _holds(v.after),
            )
            for n, v in enumerate(visits, 1)
        ]
        yield from table(("visit", "module", "slot", "for", "before", "after"), cells)
    last = trace.start or {}
    later = [(f"At `{moment}`", snapshot) for moment, snapshot in trace.moments.items()]
    for time, snapshot in [*later, ("At the end", trace.end or {})]:
        if rows(snapshot) and rows(snapshot) != rows(last):
            yield from (*paragraph(f"{time}:"), *tell(snapshot))
            last = snapshot
    if trace.untraced and len(trace.modules) > 1:
        yield from paragraph(f"The GOT was not followed to the end: {trace.untraced}.")


def _tell_ending(trace: Trace, found: Examination) -> Lines:
    for stream, data in (("standard output", trace.stdout), ("standard error", trace.stderr)):
        if data:
            text = data.decode(errors="replace").replace(str(found.build.folder), ".")
            yield from paragraph(f"On {stream}:")
            yield from indented(shortened([f"| {line[:300]}" for line in text.splitlines()], 20))
    if trace.abstained:
        yield from paragraph(f"How the program ends is not known: {trace.ending}.")
    else:
        yield from paragraph(f"The program {trace.ending}{': ' * bool(trace.cause)}{trace.cause}.")
