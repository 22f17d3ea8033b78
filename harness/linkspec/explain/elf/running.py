"""Shows the run: the modules that are loaded, the GOT, the output and the ending, and the pages."""

import shlex
from contextlib import AbstractContextManager, suppress

from linkspec.backends.elf.backend import ElfExamination
from linkspec.explain.chapters import tell_ending
from linkspec.explain.elf.got import own_slots, tell_got
from linkspec.explain.elf.lazy import tell_lazy_call
from linkspec.explain.layout import Lines, command, paragraph, table
from linkspec.run.launch import Launch
from linkspec.run.moments import moment_of
from linkspec.run.pages.table import PageRow, page_table
from linkspec.run.subject import ABSENT, CannotReplace, Subject, launching
from linkspec.run.trace import Trace
from linkspec.spec.board import Board
from linkspec.spec.format import Run
from linkspec.toolchain.host import HOST_ARCH

PAGE_STATES = {
    "shared": "a page of the file, which all processes share",
    "copied": "written to, so this process has its own copy",
    "untouched": "zeros that have no memory yet",
    "zero-page": "zeros that were only read, so they use the kernel's shared page of zeros",
    "zero-filled": "zeros that were written to, and have memory of their own",
}


def launch_of(found: ElfExamination, run: Run) -> AbstractContextManager[Launch]:
    """For another run in the emulator. Entering it may raise CannotReplace."""
    program = found.build.steps[-1].output
    subject = Subject(found.build.folder, program, found.plans, lambda *_: None, native=False)
    return launching(run, subject)


def final_pages(found: ElfExamination, run: Run) -> list[PageRow]:
    """The page states when the program ends. This runs it again."""
    with suppress(CannotReplace), launch_of(found, run) as launch:
        return page_table(launch)
    return []


def tell_run(found: ElfExamination, trace: Trace) -> Lines:
    run, program = found.spec.run, found.build.steps[-1].output
    assert run
    if run.board:
        yield from _tell_board(run.board, program)
        yield from tell_ending(trace, found.build)
        return
    env = {"LD_LIBRARY_PATH": "."} if len(trace.modules) > 1 else {}
    words = [f"{name}={value}" for name, value in (env | run.env).items()]
    if found.build.cpu != HOST_ARCH or run.replace or run.rebind or "=" in program:
        # A shell could not repeat this run, so it is not shown as a command.
        setting = f", with {shlex.join(words)}" if words else ""
        yield from paragraph(f"{program} is started in the emulator{setting}.")
    else:
        yield from ("", *command(["env", *words, f"./{program}"] if words else [f"./{program}"]))
    for library, stand_in in run.replace.items():
        fate = ABSENT if stand_in == ABSENT else f"replaced by {stand_in}"
        yield from paragraph(f"For this run {library} is {fate}.")
    if len(trace.modules) > 1:
        others = ", ".join(module for module in trace.modules if module != program)
        yield from paragraph(f"Besides {program}, the kernel and the loader map {others}.")
    yield from tell_got(trace, own_slots(found, run))
    yield from _tell_rebinding(run, trace, program)
    yield from tell_ending(trace, found.build)
    if run.rebind:  # The rest needs further runs, which would not repeat the rebinding.
        return
    if not trace.ending.is_cut_short and (pages := final_pages(found, run)):
        yield from paragraph("Its pages at the end, with the permissions of their segments:")
        rows = [
            (p.module, hex(p.start), p.pages, p.permissions, p.state, "GOT" if p.holds_got else "")
            for p in pages
        ]
        yield from table(("module", "address", "pages", "segment", "state", "holds"), rows)
        states = {str(page.state) for page in pages}
        yield ""
        yield from (f"  {state}: {text}" for state, text in PAGE_STATES.items() if state in states)
    with suppress(CannotReplace), launch_of(found, run) as launch:
        yield from tell_lazy_call(found, run, trace, launch)


def _tell_board(board: Board, program: str) -> Lines:
    yield from paragraph(
        f"{program} is programmed into an emulated board, each section at its load address. "
        f"RAM starts as garbage, and the CPU boots from {board.flash[0].origin:#x}."
    )
    banks = (("flash", board.flash), ("RAM", board.ram))
    rows = [(kind, hex(bank.origin), hex(bank.length)) for kind, own in banks for bank in own]
    yield from table(("memory", "origin", "length"), rows)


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
