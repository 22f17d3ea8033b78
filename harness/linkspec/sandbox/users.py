"""Chooses a submission's user id. Root is exempt from the process limit, so it uses a spare id."""

import os
import re
import threading
from functools import cache
from pathlib import Path

_FIRST_SPARE = 0x7000_0000
"""The first spare id. It is above the ranges that systemd and /etc/subuid hand out."""
_MOST_THREAD_IDS = 1 << 22
_NOBODY = 65534
_LENDING_RIGHTS = 0b1_1110_1011
"""CAP_SETPCAP, CAP_SETUID, CAP_SETGID, CAP_KILL, CAP_FOWNER, CAP_DAC_OVERRIDE and CAP_CHOWN."""


def sandbox_user() -> int | None:
    """Return a user id for a sandbox, a unique one if possible. None means to keep our own."""
    if os.geteuid() != 0 or not _can_lend():
        return None
    if _is_mapped(_FIRST_SPARE) and _is_mapped(_FIRST_SPARE + _MOST_THREAD_IDS):
        return _FIRST_SPARE + threading.get_native_id()
    return _NOBODY if _is_mapped(_NOBODY) else None


def tasks_of_others(user: int | None, mechanism: str) -> int:
    """Return a bound on the other tasks of the same user, which RLIMIT_NPROC counts too."""
    version = [int(number) for number in re.findall(r"\d+", os.uname().release)[:2]]
    counted_apart = mechanism == "bubblewrap" and version >= [5, 14]  # in its own user namespace
    if user >= _FIRST_SPARE if user else counted_apart:
        return 0
    return int(Path("/proc/loadavg").read_text().split()[3].split("/")[1]) + 256


@cache
def _can_lend() -> bool:
    held = re.findall(r"CapEff:\s+(\w+)", Path("/proc/self/status").read_text())[0]
    return int(held, 16) & _LENDING_RIGHTS == _LENDING_RIGHTS


@cache
def _is_mapped(user: int) -> bool:
    table = Path("/proc/self/uid_map")
    rows = table.read_text().splitlines() if table.exists() else [f"0 0 {1 << 32}"]
    return any(0 <= user - int(row.split()[0]) < int(row.split()[2]) for row in rows)
