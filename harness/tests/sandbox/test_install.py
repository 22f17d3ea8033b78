"""Submissions in each language, their builds, and the choice of a mechanism."""

import bz2
import ctypes
import gzip
import lzma
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import linkmodel
from confining import in_child
from linkspec.sandbox.confinement import open_confinement
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.sandbox.install import install
from linkspec.sandbox.limits import BUILD_LIMITS
from linkspec.sandbox.real_linkers import find_real_linker
from stand_ins import build_stand_in, write_script
from workshop import LINKERS

HELLO_C = '#include <stdio.h>\nint main(void) { puts("hello"); }'
HELLO_CXX = '#include <cstdio>\nint main() { try { throw 1; } catch (int) { puts("hello"); } }'
HELLO_GO = 'package main\nimport "fmt"\nfunc main() { fmt.Println("hello") }'
HELLO_PYTHON = "import argparse, ctypes, struct, zlib\nprint('hello')\n"
LONG = pytest.mark.campaign


def language(name, build, files, *needs, marks=()):
    return pytest.param(build, files, needs, id=name, marks=[pytest.mark.needs(*needs), *marks])


@pytest.mark.parametrize(
    ("build", "files", "needs"),
    [
        language("c", "make && ./linker", {"Makefile": "linker:", "linker.c": HELLO_C}, "make"),
        language("static", "gcc -static -o linker a.c", {"a.c": HELLO_C}, "gcc", marks=[LONG]),
        language(
            "sanitized",
            "gcc -fsanitize=address -o linker a.c",
            {"a.c": HELLO_C},
            "gcc",
            marks=[LONG],
        ),
        language("c++", "g++ -o linker a.cc", {"a.cc": HELLO_CXX}, "g++", marks=[LONG]),
        language(
            "rust",
            "cargo build -q && ln -s target/debug/linker",
            {
                "Cargo.toml": '[package]\nname = "linker"\nversion = "0.1.0"\nedition = "2021"',
                "build.rs": "fn main() {}",
                "src/main.rs": 'fn main() { println!("hello"); }',
            },
            "cargo",
            marks=[LONG],
        ),
        language(
            "go",
            "go build -o linker",
            {
                "go.mod": "module linker",
                "a.go": HELLO_GO,
            },
            "go",
            marks=[LONG],
        ),
        language("bash", None, {"linker": "#!/usr/bin/env bash\n[[ -n x ]] && echo hello"}, "bash"),
        language(
            "perl", None, {"linker": '#!/usr/bin/perl -w\nuse strict; print "hello\\n"'}, "perl"
        ),
        language(
            "python",
            None,
            {
                "linker": "#!/home/student/env/bin/python3\r\nimport part\r\n",
                "part.py": HELLO_PYTHON,
            },
            "/usr/bin/python3",
        ),
        language(
            "python-from-a-shell",
            None,
            {"linker": '#!/bin/sh\nexec python3 "$(dirname "$0")/a.py"', "a.py": HELLO_PYTHON},
            "/usr/bin/python3",
        ),
        language(
            "perl-from-a-shell",
            None,
            {"linker": '#!/bin/sh\nperl "$(dirname "$0")/a"', "a": 'print "hello\\n"'},
            "perl",
        ),
    ],
)
def test_each_language_works(bench, build, files, needs):
    if not bench.call(lambda: all(map(shutil.which, needs))):
        pytest.skip(f"{needs[0]} is installed for root only")
    ran = bench.run(bench.build(build, files))
    assert (ran.status, ran.stdout, ran.stderr) == (0, b"hello\n", b"")


def test_a_venv_lends_its_packages_but_not_the_model_or_a_linker(bench):
    venv = bench.folder()
    python = "/usr/bin/python3" if bench.as_nobody else sys.executable
    subprocess.run([python, "-m", "venv", "--without-pip", venv], check=True)
    (packages,) = venv.glob("lib/python*/site-packages")
    (packages / "elfparts.py").write_text("")
    shutil.copytree(Path(linkmodel.__file__).parent, packages / "linkmodel")
    shutil.copy(shutil.which("ld"), packages / "ld.lld")
    venv.chmod(0o755)
    script = f"""
import elfparts, os, sys
print(sys.prefix)
for name in "elfparts.py", "linkmodel/ld.py", "ld.lld":
    try: print(name, len(open("{packages}/" + name, "rb").read()))
    except OSError: pass
"""
    path = bench.folder({"linker.py": script}) / "linker.py"
    ran = bench.run(bench.install(path, helpers=[str(venv / "bin/python")]))
    assert ran.stdout.decode().splitlines() == [str(venv), "elfparts.py 0"], ran.text


def test_a_first_line_cannot_make_us_run_or_show_a_file(unconfined):
    folder = unconfined.folder()
    write_script(folder / "python3", f"touch {folder}/ran")
    (folder / "a").write_text(f"#!{folder}/python3\n")
    assert unconfined.install(folder / "a").command[0] != str(folder / "python3")
    assert not (folder / "ran").exists()
    (folder / "b").write_text("#!/usr/bin/ld\n")
    with pytest.raises(Rejected, match="which the rubric does not allow"):
        unconfined.install(folder / "b")


def test_a_build_is_confined_too(bench):
    secret = bench.folder({"grades.csv": "secret"}) / "grades.csv"
    before = secret.stat()
    command = (
        f"cat {secret} {linkmodel.__file__}; chmod 0 {secret}; touch -c {secret}; echo >> {secret}"
    )
    with pytest.raises(Rejected, match="its build exited with") as caught:
        bench.build(command)
    assert "secret" not in caught.value.log
    assert linkmodel.__doc__.splitlines()[0] not in caught.value.log
    assert secret.stat() == before
    with pytest.raises(Rejected, match=r"its build ran for more than 0\.1 s.*waiting"):
        bench.build("sleep 20", build_limits=replace(BUILD_LIMITS, seconds=0.1))
    with pytest.raises(Rejected, match="it is larger than 2 MiB"):
        bench.build("truncate -s 2000K a b c", build_limits=replace(BUILD_LIMITS, disk_mb=2))


@pytest.mark.parametrize(
    "command",
    [
        "cp /usr/bin/ld linker",
        "ln -s /usr/bin/ld linker",
        "gzip -1 < /usr/bin/ld > notes && echo '#!/bin/sh' > linker",
        "ld -r -b binary /usr/bin/ld -o notes && echo '#!/bin/sh' > linker",
    ],
)
def test_a_build_cannot_bring_the_linker_along(bench, command):
    with pytest.raises(
        ConfinementError if command.startswith("ln") else Rejected,
        match=r"its build exited|holds a copy of GNU ld|no program called",
    ):
        bench.build(command)


def test_a_build_cannot_disguise_the_linker_unless_the_gaps_say_so(bench):
    disguise = "base64 /usr/bin/ld > notes && echo '#!/bin/sh' > linker"
    if bench.mechanism == "landlock":
        assert any("disguised" in gap for gap in bench.confinement.gaps)
    else:
        with pytest.raises(Rejected) as caught:
            bench.build(disguise)
        assert "Permission denied" in caught.value.log


@pytest.mark.parametrize("name", [*LINKERS, pytest.param("tcc", marks=pytest.mark.needs("tcc"))])
def test_a_real_linker_is_known_by_its_contents(tmp_path, name):
    shutil.copy(shutil.which(name), tmp_path / "mine")
    file, found = find_real_linker(tmp_path)
    assert file == "mine"
    assert found == {"ld.bfd": "GNU ld", "ld.lld-22": "lld"}.get(name, name.removeprefix("ld."))


@pytest.mark.parametrize("packing", ["gzip", "xz", "bzip2", "zip"])
def test_the_model_is_known_when_compressed(tmp_path, packing):
    model = Path(linkmodel.__file__).parent / "link/planner.py"
    if packing == "zip":
        with zipfile.ZipFile(tmp_path / "data", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(model, "mine.py")
    else:
        packed = {"gzip": gzip, "xz": lzma, "bzip2": bz2}[packing].compress(model.read_bytes())
        (tmp_path / "data").write_bytes(b"before" + packed + b"after")
    assert find_real_linker(tmp_path) == ("data", "linkspec's model")


def test_an_honest_linker_is_not_accused(tmp_path):
    build_stand_in(tmp_path)
    (tmp_path / "README").write_text("Like GNU ld, GNU gold, mold and lld: 'x' defined twice")
    (tmp_path / "damaged").write_bytes(b"\x1f\x8b\x08 BZh91AY&SY \xfd7zXZ\x00 PK\x03\x04")
    (tmp_path / "empty").touch()
    assert find_real_linker(tmp_path) is None


def test_links_and_pipes_in_a_submission_lead_nowhere(bench):
    secret = bench.folder({"answers": "secret"})
    folder = bench.folder({"linker": '#!/bin/sh\ncd "$(dirname "$0")"; ls; cat near', "own": "own"})
    os.mkfifo(folder / "pipe")
    links = {
        "near": "own",
        "far": secret / "answers",
        "up": "..",
        "dot": ".",
        "sly": "dot/../supervisor",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    assert bench.run(bench.install(folder)).stdout == b"dot\nlinker\nnear\nown\nown"


def test_a_students_own_folder_is_taken_without_its_results_or_its_venv(unconfined):
    files = {"linker": '#!/bin/sh\nls -A "$(dirname "$0")"', ".venv/pyvenv.cfg": "", "out/a": ""}
    folder = unconfined.folder(files)
    confinement = replace(unconfined.confinement, private=(folder / "out", folder))
    program = unconfined.call(lambda: install(confinement, folder))
    assert unconfined.run(program).stdout == b"linker\n"


@pytest.mark.parametrize(
    ("build", "files", "cause", "log"),
    [
        (None, {"notes.txt": ""}, "it has no program called linker", ""),
        (None, {"a.py": "", "b.py": ""}, "2 programs (a.py, b.py), and none is called linker", ""),
        ("echo made", {}, "it has no program called linker", "made"),
    ],
)
def test_a_folder_without_one_program_is_a_fault_of_the_set_up(
    unconfined, build, files, cause, log
):
    with pytest.raises(ConfinementError, match=r"`build\.linker`.*`build\.command`") as caught:
        unconfined.build(build, files)
    assert cause in str(caught.value)
    assert caught.value.log == log


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), ("notes", "is neither an ELF")])
def test_a_file_that_is_no_program_is_the_students_fault(unconfined, text, cause):
    folder = unconfined.folder({"linker": text})
    for path in (folder, folder / "linker"):
        with pytest.raises(Rejected, match=cause):
            unconfined.install(path, entry=["linker"])


def test_a_missing_helper_is_a_fault_of_the_set_up(unconfined):
    with pytest.raises(ConfinementError, match="`no-such-tool`, which is not installed"):
        unconfined.script("", helpers=["no-such-tool"])


def test_a_system_linker_named_by_the_instructor_runs_but_a_link_to_one_does_not(bench):
    linker = Path("/usr/bin/ld")
    assert b"GNU" in bench.run(bench.install(linker), "--version").stdout
    (link := bench.folder() / "alice").symlink_to(linker)
    with pytest.raises(Rejected, match="holds a copy of"):
        bench.install(link)


def chosen(mechanism=None):
    with open_confinement(mechanism=mechanism) as confinement:
        scratch = confinement.scratch
    assert not scratch.exists()
    return confinement.description


def test_bubblewrap_is_the_default_and_landlock_the_next(benches, tmp_path, monkeypatch):
    for name in ("bubblewrap-user", "landlock-user"):
        benches(name)
    assert chosen() == "Submissions are confined with bubblewrap."
    write_script(tmp_path / "bwrap", "echo 'bwrap: No permissions' >&2; exit 1")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert chosen() == (
        "Submissions are confined with Landlock and resource limits."
        " bubblewrap does not work here (bwrap: No permissions)."
    )


@pytest.mark.needs("setpriv")
@pytest.mark.parametrize(
    "rights", ["+chown,+dac_override,+fowner,+kill,+setgid,+setuid,+setpcap", "-all"]
)
def test_root_in_a_container_is_confined_by_landlock(benches, tmp_path, rights):
    """With a container's usual capabilities, or with none, root cannot start bubblewrap."""
    benches("landlock-root")
    (tmp_path / "secret").write_text("secret")
    program = f"""
from linkspec.sandbox.sandbox import open_sandbox
from linkspec.sandbox.limits import Limits
from linkspec.sandbox.confinement import open_confinement
with open_confinement() as confinement:
    command = ["/bin/sh", "-c", "cat {tmp_path}/secret || echo refused"]
    with open_sandbox(confinement.plain_config(), command, Limits()) as sandbox:
        print(confinement.mechanism, sandbox.run().stdout.decode())
"""
    command = ["setpriv", f"--bounding-set=-all,{rights}", sys.executable, "-c", program]
    assert subprocess.check_output(command, text=True).split() == ["landlock", "refused"]


def test_where_neither_works_only_an_explicit_choice_runs_anything():
    def without_either(mechanism):
        """A process under Landlock cannot mount, and one with all its layers can add no more."""
        libc, no_new_privileges, make_device = ctypes.CDLL(None), 38, ctypes.c_uint64(1 << 11)
        libc.prctl(no_new_privileges, 1, 0, 0, 0)
        rules = libc.syscall(444, ctypes.byref(make_device), 8, 0)
        while libc.syscall(446, rules, 0) == 0:
            pass
        return chosen(mechanism)

    with pytest.raises(ConfinementError, match=r"cannot be confined.*--confinement none"):
        in_child(lambda: without_either(None))
    assert "NOT confined" in in_child(lambda: without_either("none"))
