"""Implements a view with bubblewrap's mounts.

A mount for each of a hundred files would cost more than the link. So the files are copied once into
an image folder, with the symbolic links that lead to them, and that folder is mounted as the root.
"""

import os
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from linkspec.sandbox.view import View

ROOT = Path("/tmp")
SUBMISSION = Path("/submission")
SUPERVISOR = Path("/.supervisor")
DEVICES = tuple(Path("/dev", name) for name in ("null", "zero", "random", "urandom"))

_STREAMS = {"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"}


def command(
    image: Path, mounts: tuple[str, ...], submission: Path | None, size: int, as_root: bool
) -> list[str]:
    # Root needs no user namespace, but its supervisor must be able to change its user id.
    rights = ["--cap-drop", "ALL"]
    if as_root:
        rights += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_KILL"]
    return [
        _program(os.environ.get("PATH")),
        *(rights if as_root else ["--unshare-user", *rights]),
        *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
        *("--hostname", "linkspec", "--as-pid-1", "--die-with-parent"),
        *("--ro-bind", str(image), "/", "--proc", "/proc"),
        *("--perms", "1777", "--size", str(size), "--tmpfs", str(ROOT)),
        *mounts,
        *(("--ro-bind", str(submission), str(SUBMISSION)) if submission else ()),
        str(SUPERVISOR),
    ]


@cache
def _program(search: str | None) -> str:
    return shutil.which("bwrap", path=search) or "bwrap"


def make_image(view: View, supervisor: Path, image: Path) -> tuple[str, ...]:
    """Fill the folder `image`, and return the options that mount the rest of the view on it."""
    folders = view.folders
    for folder in (ROOT, SUBMISSION, Path("/proc"), Path("/dev"), *folders):
        _inside(image, folder).mkdir(parents=True, exist_ok=True)
    for device in DEVICES:
        _inside(image, device).touch()
    for name, number in _STREAMS.items():
        (image / "dev" / name).symlink_to(f"/proc/self/fd{number}")
    for path in set(view.paths):
        _copy_links(image, path)
    for file in view.files:
        if not any(file.is_relative_to(folder) for folder in folders):
            _copy(file, _inside(image, file), 0o755)
    _copy(supervisor, _inside(image, SUPERVISOR), 0o755)
    for parent, _, _ in os.walk(image):
        os.chmod(parent, 0o755)
    return tuple(str(word) for option in _mounts(view, image) for word in option)


def _mounts(view: View, image: Path) -> Iterator[tuple[str | Path, ...]]:
    for device in DEVICES:
        yield "--dev-bind", device, device
    for covered in sorted(_inside(image, ROOT).iterdir()):
        if covered.is_symlink():
            yield "--symlink", covered.readlink(), ROOT / covered.name
        else:
            yield "--ro-bind", covered, ROOT / covered.name
    folders, holes = view.folders, view.holes
    for path in sorted([*folders, *holes]):
        if path in folders:
            yield "--ro-bind", path, path
        else:
            yield ("--tmpfs", path) if path.is_dir() else ("--ro-bind", "/dev/null", path)
    yield from (("--remount-ro", hole) for hole in holes if hole.is_dir())
    for number, program in enumerate(sorted({path.resolve() for path in view.run_only})):
        if any(program.is_relative_to(folder) for folder in folders):
            copy = image.with_name(f"{image.name}.{number}")
            _copy(program, copy, 0o111)
            yield "--ro-bind", copy, program


def _copy_links(image: Path, path: Path) -> None:
    """Recreate each symbolic link on the way to `path`, and each folder that `..` passes
    through."""
    if not os.path.exists(path):
        return
    for step in (*reversed(path.parents), path):
        real = step.parent.resolve() / step.name
        copy = _inside(image, real)
        if real.is_symlink() and not copy.is_symlink():
            copy.symlink_to(real.readlink())
            _copy_links(image, real.parent / real.readlink())
        elif not real.is_symlink() and real.is_dir():
            copy.mkdir(parents=True, exist_ok=True)


def _inside(image: Path, path: Path) -> Path:
    return image / path.relative_to("/")


def _copy(source: Path, target: Path, mode: int) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(mode)
