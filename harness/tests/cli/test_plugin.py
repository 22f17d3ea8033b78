import sys

import pytest

from bench import DUPLICATE, RESOLVES, invoke

PYTEST = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider"]


@pytest.fixture
def project(shop):
    (shop / "specs").mkdir()
    shop.write(
        {
            "pytest.ini": "",
            "conftest.py": 'pytest_plugins = ["linkspec.pytest_plugin"]',
            "specs/one.yaml": RESOLVES,
            "specs/two.yaml": DUPLICATE,
            "ci.yaml": "not: a spec",
        }
    )
    return shop


@pytest.mark.parametrize("options", [[], ["-n", "2"]])
def test_one_test_for_each_case_and_linker(project, options):
    done = project.run([*PYTEST, *options, "--linker=ld", "--linker=false"], check=False)
    assert done.returncode == 1
    assert "2 failed, 2 passed" in done.stdout
    assert "specs/one.yaml::false" in done.stdout
    assert "rule link.sound-link-succeeds" in done.stdout


def test_a_session_of_skips_is_not_green(project):
    done = project.run([*PYTEST, "-n", "1", "--linker=ld.lld-99"], check=False)
    assert done.returncode == 2
    assert "Nothing was judged with ld.lld-99" in done.stdout


def test_a_project_that_has_not_asked_gets_nothing(project):
    (project / "conftest.py").unlink()
    assert project.run(PYTEST, check=False).returncode == pytest.ExitCode.NO_TESTS_COLLECTED


def test_known_failures_show_as_they_do_in_a_run(project):
    known = project / "specs/known.yaml"
    invoke("run", project / "specs", "--linker=false", "--known", known, "--update")
    gone = "{./two: 'load.behaviour: app exited with 3'}"
    known.write_text(known.read_text() + f"  - {{reason: Old, command: ld, cases: {gone}}}\n")
    project.write({"pytest.ini": "[pytest]\nlinkspec_known = specs/known.yaml"})
    command = [*PYTEST, "-rx", "--linker=false", "--linker=ld"]
    done = project.run(command, check=False)
    assert "1 failed, 1 passed, 2 xfailed" in done.stdout
    assert "XPASS two" in done.stdout
    assert "known: Not explained yet." in done.stdout
    assert "2 failed, 2 passed" in project.run([*command, "--strict-specs"], check=False).stdout
