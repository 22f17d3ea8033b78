"""A folder in which a test builds real objects and links them. Shared by all tests."""

import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from linkmodel.arch.read import read_elf, read_image
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkmodel.link.variance.dialect import pinned

# Tests leave the user's own cache alone.
os.environ.setdefault("LINKSPEC_CACHE", str(Path(__file__).parents[2] / ".pytest_cache/objects"))

# A shell's background job ignores Ctrl-C, and so would the programs that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

LINKERS = [
    pytest.param(name, marks=pytest.mark.needs(name))
    for name in ("ld.bfd", "ld.gold", "ld.lld", "ld.lld-22", "ld.mold")
]

START = """\
	.globl _start
_start:	call main
	mov %eax, %edi
	mov $231, %eax
	syscall
	.section .note.GNU-stack,"",@progbits
"""


class Workshop:
    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def write(self, files):
        for name, text in files.items():
            (self / name).write_text(text)

    def run(self, command, check=True, **options):
        words = shlex.split(command) if isinstance(command, str) else command
        done = subprocess.run(
            words, cwd=self.folder, capture_output=True, text=True, timeout=300, **options
        )
        assert not (check and done.returncode), f"{command}\n{done.stdout}{done.stderr}"
        return done

    def compile(self, sources, flags="-fno-pic"):
        """Each `x.c`, `x.cc` or `x.s` gives `x.o`. `start.o` calls main and exits."""
        if not (self / "start.o").exists():
            sources = {"start.s": START, **sources}
        self.write(sources)
        self.run(f"gcc -c -fno-stack-protector -Wa,--noexecstack {flags} {' '.join(sources)}")

    def plan(self, arguments, **answers):
        """The model's plan. `archive_search="all"` answers the choice `archive-search`."""

        dialect = pinned({name.replace("_", "-"): answer for name, answer in answers.items()})
        return make_plan(parse_command(shlex.split(arguments), self.folder), dialect)

    def elf(self, name):
        return read_elf(name, (self / name).read_bytes())

    def image(self, name):
        return read_image(name, (self / name).read_bytes())


@pytest.fixture
def shop(tmp_path):
    return Workshop(tmp_path)


def pytest_runtest_setup(item):
    """Before any fixture. CI installs every tool, so there a missing one is a failure."""
    for mark in item.iter_markers("needs"):
        for tool in mark.args:
            if not (shutil.which(tool) or ("/" in tool and Path(tool).exists())):
                stop = pytest.fail if os.environ.get("LINKSPEC_REQUIRE_TOOLS") else pytest.skip
                stop(f"{tool} is not installed")
