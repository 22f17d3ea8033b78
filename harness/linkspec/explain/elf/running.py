"""The run: what is loaded, the GOT, the output and the ending, and the pages."""

from linkspec.backends.elf.backend import ElfExamination
from linkspec.explain.elf.got import OwnSlots, tell_got
from linkspec.explain.layout import Lines, command, indented, paragraph, shortened, table
from linkspec.run.moments import moment_of
from linkspec.run.pages.table import page_table
from linkspec.run.subject import ABSENT, CannotReplace, Subject, launching, loaded_files
from linkspec.run.trace import Trace
from linkspec.spec.format import Run
from linkspec.toolchain.build import Build

PAGE_STATES = {
    "shared": "still the file's page, one for all processes",
    "copied": "written to, so this process has its own copy",
    "untouched": "zeros that have no memory yet",
    "zero-page": "zeros that were only read, and are the kernel's one page of zeros",
    "zero-filled": "zeros that were written to, and have memory of their own",
}


def tell_run(found: ElfExamination, run: Run, trace: Trace) -> Lines:
    program = found.build.steps[-1].output
    subject = Subject(found.build.folder, program, found.plans, lambda *_: None, native=False)
    env = {"LD_LIBRARY_PATH": "."} if len(trace.modules) > 1 else {}
    words = [f"{name}={value}" for name, value in (env | run.env).items()]
    yield from ("", *(command(["env", *words, f"./{program}"]) if words else [f"  $ ./{program}"]))
    for library, stand_in in run.replace.items():
        yield from paragraph(
            f"For this run {library} is {'replaced by ' * (stand_in != ABSENT)}{stand_in}."
        )
    if len(trace.modules) > 1:
        others = ", ".join(module for module in trace.modules if module != program)
        yield from paragraph(f"Besides {program}, the kernel and the loader map {others}.")
    own = {
        module: OwnSlots(found.plans[file], found.audits[file].layout, found.build.own_files)
        for module, file in loaded_files(run, subject).items()
        if file in found.audits
    }
    yield from tell_got(trace, own)
    yield from _tell_rebinding(run, trace, program)
    yield from tell_ending(trace, found.build)
    try:
        with launching(run, subject) as launch:
            pages = [] if run.rebind else page_table(launch)  # That run would rebind nothing.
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
        yield ""
        yield from (f"  {state}: {text}" for state, text in PAGE_STATES.items() if state in states)


def _tell_rebinding(run: Run, trace: Trace, program: str) -> Lines:
    for number, outcome in trace.rebound.items():
        stated = run.rebind[number]
        slot = f"{stated.of or program}'s slot for {stated.slot}"
        kept = f", and {stated.keep} was given the original" if stated.keep else ""
        told = {
            "done": f"{slot} was pointed at {stated.to}{kept}",
            "refused": f"{slot} could not be pointed at {stated.to}: its page is read-only",
        }
        what = told.get(outcome, f"{slot} was not rebound: there is {outcome}")
        yield from paragraph(f"At `{moment_of(stated)}`, {what}.")


def tell_ending(trace: Trace, build: Build) -> Lines:
    for stream, data in (("standard output", trace.stdout), ("standard error", trace.stderr)):
        if data:
            text = data.decode(errors="replace").replace(str(build.folder), ".")
            yield from paragraph(f"On {stream}:")
            yield from indented(shortened([f"| {line[:300]}" for line in text.splitlines()], 20))
    if trace.abstained:
        yield from paragraph(f"How the program ends is not known: {trace.ending}.")
    else:
        yield from paragraph(f"The program {trace.ending}{': ' * bool(trace.cause)}{trace.cause}.")
