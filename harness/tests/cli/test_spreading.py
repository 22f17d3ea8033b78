"""A run over several workers, and over several machines."""

import re
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

import pytest

from bench import DUPLICATE, LINKSPEC, RESOLVES
from linkspec.shipped import SPECS

HEAVY = ("lief", "unicorn", "hypothesis", "numpy")


@pytest.fixture
def specs(shop):
    (shop / "specs").mkdir()
    mangled = DUPLICATE.replace("limit", "_ZN1a5limitE")  # Such names need LIEF.
    texts = (mangled, mangled, RESOLVES, "runtime: libc\n" + RESOLVES)
    shop.write({f"specs/{number}.yaml": text for number, text in enumerate(texts)})
    return shop / "specs"


@pytest.mark.parametrize(
    "words",
    [
        ["run", "specs", "-j3", "--fresh"],
        ["audit", "-j2", "--", "sh", "-c", "ld start.o main.o -o a; ld start.o main.o -o b"],
        pytest.param(["fuzz", "-j2", "--scenarios", "4"], marks=pytest.mark.campaign),
        pytest.param(["grade", "static", "-j2", "-k", "calls/"], marks=pytest.mark.campaign),
    ],
)
def test_no_worker_imports_a_heavy_library_for_itself(shop, specs, words):
    shop.compile({"main.c": "int main(void) { return 0; }"})
    done = shop.run([sys.executable, "-X", "importtime", *LINKSPEC[1:], *words])
    imports = Counter(re.findall(r"\| +(\S+)$", done.stderr, re.MULTILINE))
    assert words[0] != "run" or imports["lief"] == imports["unicorn"] == 1
    assert [name for name in HEAVY if imports[name] > 1] == []


def start_server(stack, folder):
    """Returns its address."""
    words = [sys.executable, "-u", "-m", "execnet.script.socketserver", "127.0.0.1:0"]
    server = subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True)
    stack.enter_context(server)
    stack.callback(server.terminate)
    ports = (re.search(r"'127\.0\.0\.1', (\d+)", line) for line in server.stdout)
    return f"127.0.0.1:{next(filter(None, ports))[1]}"


def test_two_xdist_workers_behind_sockets_share_the_specs(shop, specs):
    plugin = 'pytest_plugins = ["linkspec.pytest_plugin"]'
    shop.write({"pytest.ini": "[pytest]\ntestpaths = specs", "conftest.py": plugin})
    words = [sys.executable, "-m", "pytest", "-v", "--dist=load", "--linker=ld", "--linker=false"]
    with ExitStack() as stack:
        for _ in range(2):
            words.append(f"--tx=socket={start_server(stack, shop.folder)}//chdir={shop.folder}")
        done = shop.run(words, check=False)
    assert "4 failed, 4 passed" in done.stdout, done.stdout + done.stderr
    passes = re.findall(r"\[(gw\d)\] .* PASSED specs/\d\.yaml::ld", done.stdout)
    assert set(passes) == {"gw0", "gw1"}


@pytest.mark.needs("g++")
def test_a_run_that_loads_the_demangler_ends_in_silence(shop):
    done = shop.run([*LINKSPEC, "run", SPECS / "mangling", "-j2"])
    assert done.stderr == ""
