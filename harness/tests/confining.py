"""A bench on which submissions are installed and run: by one mechanism, as root or as a user.

Where the tests run as root, the ordinary user's calls are made in a child that has become nobody.
"""

import contextlib
import copy
import os
import pickle
import shutil
import subprocess
import sysconfig
import tempfile
from functools import cached_property
from pathlib import Path

import pytest

from linkspec.sandbox import config as sandbox_config
from linkspec.sandbox.confinement import open_confinement
from linkspec.sandbox.errors import ConfinementError
from linkspec.sandbox.files import remove_folder
from linkspec.sandbox.install import install
from linkspec.sandbox.limits import Limits
from linkspec.sandbox.linker import ConfinedLinker
from linkspec.toolchain.host import HOST_ARCH
from stand_ins import SOURCE, write_script

NOBODY = 65534
CONFINED = [f"{how}-{who}" for how in ("bubblewrap", "landlock") for who in ("root", "user")]
GCC_32 = "i686-linux-gnu-gcc"
NEEDS_32_BIT = [
    pytest.mark.needs(GCC_32),
    pytest.mark.skipif(HOST_ARCH != "x86_64", reason="only x86-64 hosts run 32-bit submissions"),
]


def in_child(action):
    """What `action` returns or raises, in a process of its own."""
    ours, theirs = os.pipe()
    if not (child := os.fork()):
        try:
            try:
                outcome = (action(), None)
            except Exception as error:
                outcome = (None, error)
            with open(theirs, "wb") as pipe:
                pickle.dump(outcome, pipe)
        finally:
            os._exit(0)
    os.close(theirs)
    with open(ours, "rb") as pipe:
        value, error = pickle.load(pipe)
    os.waitpid(child, 0)
    if error:
        raise error
    return value


class Bench:
    def __init__(self, home, mechanism, as_nobody):
        self.home, self.mechanism, self.as_nobody = home, mechanism, as_nobody
        shutil.copytree(
            sandbox_config.SOURCES, home / "sources", ignore=shutil.ignore_patterns("*.py*")
        )
        command = ["gcc", "-w", "-pthread", "-o", home / "prowler", SOURCE / "prowler.c"]
        subprocess.run(command, check=True)
        # Never left, so that it outlasts the child. Its files go with `home`.
        self.opening = open_confinement([home / "packages/private"], mechanism)
        self.confinement = in_child(lambda: self.as_user(self.opening.__enter__))
        self.prowler = self.install(home / "prowler")

    @cached_property
    def with_32_bit_prowler(self):
        path, other = self.home / "prowler32", copy.copy(self)
        command = [GCC_32, "-w", "-static", "-pthread", "-o", path, SOURCE / "prowler.c"]
        subprocess.run(command, check=True)
        other.prowler = self.install(path)
        return other

    def as_user(self, action):
        tempfile.tempdir = str(self.home)
        if self.as_nobody:
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
            os.environ.update(HOME=str(self.home), LINKSPEC_CACHE=str(self.home / "cache"))
            os.environ["PATH"] = "/usr/local/bin:/usr/bin:/bin"
            sandbox_config.SOURCES = self.home / "sources"
        return action()

    def call(self, action):
        return in_child(lambda: self.as_user(action)) if self.as_nobody else action()

    def own(self, path):
        if self.as_nobody:
            subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", path], check=True)
        return path

    def folder(self, files=None):
        folder = Path(tempfile.mkdtemp(dir=self.home))
        for name, text in (files or {}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return self.own(folder)

    def install(self, path, **options):
        return self.call(lambda: install(self.confinement, path, **options))

    def script(self, text, **options):
        return self.install(write_script(self.folder() / "linker", text), **options)

    def build(self, command, files=None, **options):
        return self.install(self.folder(files), build=command, entry=["linker"], **options)

    def run(self, program, *arguments, folder=None, words=(), output_name="{output}", **limits):
        linker = ConfinedLinker(
            "", words, program=program, limits=Limits(**limits), output_name=output_name
        )
        folder = folder or self.folder()
        return self.call(lambda: linker.link([str(word) for word in arguments], folder))

    def can(self, act, target=""):
        ran = self.run(self.prowler, act, target)
        assert ran.status in (0, 1), ran
        return ran.status == 0


@pytest.fixture(scope="session")
def benches():
    """Opens each on demand. They are not in pytest's folder, which only its owner can enter."""
    sysconfig.get_paths()  # It imports on first use, and nobody may be unable to read our Python.
    benches = {}
    with contextlib.ExitStack() as stack:

        def get(name):
            mechanism, who = name.split("-")
            if who == "root" and os.geteuid():
                pytest.skip("the tests are not run as root")
            if name not in benches:
                home = Path(tempfile.mkdtemp(prefix="bench-"))
                stack.callback(remove_folder, home)
                if as_nobody := who == "user" and not os.geteuid():
                    os.chown(home, NOBODY, NOBODY)
                try:
                    benches[name] = Bench(home, mechanism, as_nobody)
                except ConfinementError as error:
                    benches[name] = error
            if isinstance(benches[name], ConfinementError):
                stop = pytest.fail if os.environ.get("LINKSPEC_REQUIRE_TOOLS") else pytest.skip
                stop(str(benches[name]))
            return benches[name]

        yield get


@pytest.fixture(params=CONFINED)
def bench(request, benches):
    return benches(request.param)


@pytest.fixture
def unconfined(benches):
    """The control: what a guard stops must work here."""
    return benches("none-user")


def processes_with(marker):
    found = []
    for entry in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found += [int(entry.parent.name)] if marker.encode() in entry.read_bytes() else []
    return found
