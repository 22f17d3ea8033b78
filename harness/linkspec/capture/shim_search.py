"""Finds the linker that would have run if there were no shim.

A shim on PATH stands for the next program of the same name. A shim on COMPILER_PATH was started by
a compiler driver, which may be a cross compiler with a linker of its own.
"""

import os

MARK = "linkspec-shims-"
"""The name of every folder of shims contains this."""
FOR_DRIVERS = "driver"
FOR_PATH = "path"


def without_shims(environment: dict[str, str]) -> dict[str, str]:
    """Remove the shims from an environment, so that a wrapper's linker is not captured again."""
    clean = dict(environment)
    for name in ("PATH", "COMPILER_PATH"):
        if MARK in clean.get(name, ""):
            clean[name] = ":".join(f for f in clean[name].split(":") if MARK not in f)
            if not clean[name]:
                del clean[name]
    return clean


def find_linker(shim: str, environment: dict[str, str]) -> tuple[str, str]:
    """Return the real linker's path, and the argv[0] that it would have been given."""
    folder, name = os.path.split(shim)
    path = environment.get("PATH", os.defpath)
    if os.path.basename(folder) != FOR_DRIVERS:
        return _search(name, path) or os.path.join(os.devnull, name), name
    if "COLLECT_GCC" in environment:
        found = _gcc_choice(name, environment, path)
    else:
        found = _search(_clang_choice(name, environment) or name, path)
    return (found, found) if found else (os.path.join(os.devnull, name), name)


def _search(name: str, folders: str) -> str | None:
    paths = (os.path.join(folder, name) for folder in folders.split(":"))
    return next((p for p in paths if os.access(p, os.X_OK) and os.path.isfile(p)), None)


def _gcc_choice(name: str, environment: dict[str, str], path: str) -> str | None:
    """Search as gcc does: on COMPILER_PATH, then on PATH with a cross compiler's prefix."""
    if own := _search(name, environment.get("COMPILER_PATH", os.devnull)):
        return own
    wrapper = environment.get("COLLECT_LTO_WRAPPER", "").split("/")  # .../TARGET/VERSION/program
    target = wrapper[-3] if len(wrapper) >= 3 else ""
    if "-" not in target or target.startswith(os.uname().machine):
        return _search(name, path) or _search(f"{target}-{name}", path)
    return _search(f"{target}-{name}", path)


def _clang_choice(name: str, environment: dict[str, str]) -> str | None:
    """Ask the parent clang for its linker. The answer depends on its options, so pass them too."""
    parent = f"/proc/{os.getppid()}"
    try:
        driver = os.readlink(f"{parent}/exe")
        if "clang" not in os.path.basename(driver):
            return None
        with open(f"{parent}/cmdline", "rb") as file:
            argv = [*file.read().split(b"\0")[:-1], os.fsencode(f"-print-prog-name={name}")]
    except OSError:
        return None
    import subprocess

    done = subprocess.run(
        argv, executable=driver, env=environment, stdin=subprocess.DEVNULL, capture_output=True
    )
    return os.fsdecode(done.stdout).strip()
