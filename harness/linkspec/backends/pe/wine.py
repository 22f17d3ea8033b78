"""Running a PE program under Wine, if that is installed, as a real loader beside the model's.

Each run has its own Wine prefix. Setting one up in full would take many seconds, and would start
Windows services that no spec needs. So `wineboot` is turned off, and Wine is left in bootstrap
mode, in which it takes the system's DLLs straight from its own installation.
"""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from linkspec.results import Code, Observations
from linkspec.run.behaviour_facts import LOADER_STATUS, check_behaviour
from linkspec.run.subject import ABSENT
from linkspec.run.trace import Ending, Trace
from linkspec.spec.pe import PeRun
from linkspec.toolchain.process import Finished, run_process

_PROGRAMS = ("wine64", "/usr/lib/wine/wine64", "wine")
_CONTROL = r"C:\windows\system32\subst.exe"
"""One of Wine's own programs, which needs no window system and does nothing without arguments."""
_SECONDS = 20
_SETTINGS = {
    "WINEBOOTSTRAPMODE": "1",
    "WINEDLLOVERRIDES": "wineboot.exe,winedbg.exe=d",  # A crash would start the debugger.
    "WINEDEBUG": "-all",
}


def find_wine() -> str | None:
    found = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    return found and os.path.realpath(found)


def suits_wine(run: PeRun) -> bool:
    """Under Wine the bases cannot be chosen, no slot can be rebound, and failures look
    different."""
    return not (run.base or run.rebind or run.signal or run.exit == LOADER_STATUS)


def check_under_wine(wine: str, run: PeRun, folder: Path, modules: list[str]) -> Observations:
    """`modules` has every linked file, and the program last."""
    files = {name: name for name in modules} | dict(run.replace)
    present = {name: folder / file for name, file in files.items() if file != ABSENT}
    done = _run(wine, f"./{modules[-1]}", present)
    if done.stopped:
        ending = Ending("stopped", done.stopped)
    else:
        ending = Ending("signal", done.signal) if done.signal else Ending("exit", done.status or 0)
    seen = check_behaviour(run, modules[-1], Trace(ending, done.stdout, done.stderr), folder)
    if seen.findings and (control := _run(wine, _CONTROL, {})).status != 0:
        why = f"run: Wine was not used, as a program of its own {control.ending}"
        return Observations().note(Code.UNCONFIRMED_RUN, why)
    return seen


def _run(wine: str, program: str, files: Mapping[str, Path]) -> Finished:
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        prefix, home = Path(scratch, "prefix"), Path(scratch, "program")
        prefix.mkdir()
        home.mkdir()
        for name, source in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, home / name)
        env = {**os.environ, **_SETTINGS, "WINEPREFIX": str(prefix), "TMPDIR": scratch}
        done = run_process([wine, program], home, seconds=_SECONDS, env=env)
        # The server of this prefix has left our process group, and would outlive the folder.
        server = os.path.join(os.path.dirname(wine), "wineserver")
        run_process([server, "-k9"], home, seconds=_SECONDS, env=env)
        return done
