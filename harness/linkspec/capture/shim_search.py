"""The linker that would have run, had no shim stood in its way.

A shim on PATH stands for the next program of its name. One on COMPILER_PATH was picked by a
compiler's driver, which may be a cross compiler with a linker of its own.
"""

import os

MARK = "linkspec-shims-"
"""In the name of every folder of shims."""
FOR_DRIVERS = "driver"
FOR_PATH = "path"


def without_shims(environment: dict[str, str]) -> dict[str, str]:
    """So that a linker that is a script around another one is not caught twice."""
    clean = dict(environment)
    for name in ("PATH", "COMPILER_PATH"):
        if MARK in clean.get(name, ""):
            clean[name] = ":".join(f for f in clean[name].split(":") if MARK not in f)
            if not clean[name]:
                del clean[name]
    return clean


def find_linker(shim: str, environment: dict[str, str]) -> tuple[str, str]:
    """Its path, and the name that it would have been started under, which it prints in errors."""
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
    """gcc adds its own folders to COMPILER_PATH. On PATH a cross compiler wants its prefix."""
    if own := _search(name, environment.get("COMPILER_PATH", os.devnull)):
        return own
    wrapper = environment.get("COLLECT_LTO_WRAPPER", "").split("/")  # .../TARGET/VERSION/program
    target = wrapper[-3] if len(wrapper) >= 3 else ""
    if "-" not in target or target.startswith(os.uname().machine):
        return _search(name, path) or _search(f"{target}-{name}", path)
    return _search(f"{target}-{name}", path)


def _clang_choice(name: str, environment: dict[str, str]) -> str | None:
    """clang's answer depends on its options, so it is asked with them."""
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
