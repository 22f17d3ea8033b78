"""The digest of what a submission can see. Each call of `seen` stands for one run of the grader."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from linkspec.sandbox import policy
from linkspec.sandbox.confinement import open_confinement
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.sandbox.needs import Needs, visible_digest
from stand_ins import write_script

PLAIN = Needs()


def seen(needs=PLAIN, helpers=(), private=()):
    with open_confinement(private, "none") as confinement:
        return visible_digest(confinement, needs, [str(helper) for helper in helpers])


def rewrite(path):
    """In place, with the same size and the same time of modification."""
    before = path.stat()
    path.write_bytes(path.read_bytes())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def course(tmp_path):
    (tmp_path / "course/deep").mkdir(parents=True)
    (tmp_path / "course/deep/lib.sh").write_text("link() { exit 1; }")
    return tmp_path / "course"


def test_a_program_says_which_view_it_had(unconfined):
    wrapper = unconfined.build("true", {"linker": "#!/bin/sh\nexec python3 a.py"})
    assert wrapper.needs == Needs(interpreters=("/bin/sh", "python3"), is_built=True)
    assert unconfined.prowler.needs == PLAIN
    assert not unconfined.script("exit 0", build="false").needs.is_built
    assert unconfined.install(Path("/usr/bin/ld")).needs == Needs(system_program="/usr/bin/ld")


def test_needs_can_be_stored_as_json():
    needs = Needs(interpreters=("sh",))
    assert seen(Needs(**json.loads(json.dumps(asdict(needs))))) == seen(needs) != seen()


CHANGES = {
    "contents": rewrite,
    "mode": lambda file: file.chmod(0o600),
    "name": lambda file: file.rename(file.with_name("other.sh")),
    "new-folder": lambda file: file.with_name("new").mkdir(),
    "new-link": lambda file: file.with_name("new").symlink_to("nowhere"),
    "removal": Path.unlink,
}


@pytest.mark.parametrize("change", CHANGES)
def test_it_follows_a_helper_folder(course, change):
    before = seen(helpers=[course])
    CHANGES[change](course / "deep/lib.sh")
    assert seen(helpers=[course]) != before


def test_it_follows_a_helper_program_and_its_libraries(shop):
    shop.write({"f.c": "int f(void) { return 0; }", "a.c": "int f(); int main() { return f(); }"})
    shop.run("gcc -shared -fPIC -o libf.so f.c")
    shop.run(f"gcc -o tool a.c -L. -lf -Wl,-rpath,{shop.folder}")
    digests = {seen(helpers=[shop / "tool"])}
    for name in ("tool", "libf.so"):
        rewrite(shop / name)
        digests.add(seen(helpers=[shop / "tool"]))
    assert len(digests) == 3


def test_it_follows_the_common_tools(tmp_path, monkeypatch):
    monkeypatch.setattr(policy, "SYSTEM_PATH", f"{policy.SYSTEM_PATH}:{tmp_path}")
    before = seen()
    shutil.copy(shutil.which("sed"), tmp_path)
    assert seen() != before


def test_it_leaves_out_what_is_hidden_and_what_a_run_writes(course, monkeypatch):
    monkeypatch.setenv("LINKSPEC_CACHE", str(course / "cache"))
    monkeypatch.setattr("tempfile.tempdir", str(course))
    before = seen(helpers=[course], private=[course / "grades"])
    for name in ("grades", "deep/__pycache__"):
        (course / name).mkdir()
        (course / name / "written").touch()
    assert seen(helpers=[course], private=[course / "grades"]) == before
    assert seen(helpers=[course]) != before


def test_it_follows_the_choice_of_python_and_its_packages(tmp_path, monkeypatch):
    venv, script = tmp_path / "venv", Needs(interpreters=("python3",))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    plain, first = seen(), seen(script)
    monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    second = seen(script)
    (next(venv.glob("lib/python*/site-packages")) / "elfparts.py").touch()
    assert len({first, second, seen(script)}) == 3
    assert seen() == plain


@pytest.mark.parametrize("needs", [Needs(is_built=True), Needs(system_program="/usr/bin/ld")])
def test_only_a_build_or_a_system_program_follows_the_whole_system(course, monkeypatch, needs):
    monkeypatch.setattr(policy, "_SYSTEM", (str(course),))
    plain, before = seen(), seen(needs)
    rewrite(course / "deep/lib.sh")
    assert seen(needs) != before
    assert seen() == plain


def test_it_is_computed_once_in_a_run(course):
    with open_confinement(mechanism="none") as confinement:
        before = visible_digest(confinement, PLAIN, [str(course)])
        write_script(course / "new", "")
        assert visible_digest(confinement, PLAIN, [str(course)]) == before


def test_it_raises_what_installing_would():
    with pytest.raises(ConfinementError, match="not installed"):
        seen(helpers=["no-such-tool"])
    with pytest.raises(Rejected, match="does not allow"):
        seen(Needs(interpreters=("ruby",)))
