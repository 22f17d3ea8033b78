"""Links whose output is no regular file.

Standard output goes by a link of the test's own, as a linker that fails may remove its output."""

import os

import pytest

from auditing import build, script

INPUTS = "start.o main.o level.o"


def test_a_link_to_dev_null_is_judged(built, capfd):
    built.write({"words": f"{INPUTS} -o /dev/null"})
    text = f"ld {INPUTS} -o /dev/null --dependency-file=d; ld @words; ld main.o -o/dev/null || true"
    done = build(built, text)
    assert (done.status, list(done.verdicts.values())) == (0, ["pass"] * 3)
    assert [result["relocations"]["checked"] > 0 for result in done.results] == [True, True, False]
    assert (built / "d").read_text().startswith("/dev/null:")
    assert capfd.readouterr().err.count("undefined reference to `level'") == 1
    script(built, "wrong", 'exec ld "$@" -z execstack')
    done = build(built, f"ld {INPUTS} -o /dev/null", "--linker ./wrong")
    assert (done.verdicts, done.rules) == ({"/dev/null": "fail"}, ["structure.stack"])
    script(built, "wrong", 'case "$*" in */dev/null) kill -SEGV $$;; esac; exec ld "$@"')
    done = build(built, f"ld {INPUTS} -o /dev/null", "--linker ./wrong")
    assert done.rules == ["link.ends-cleanly"]


@pytest.mark.needs("ld.lld")
@pytest.mark.parametrize("ending", ["-o - > app", "-o - | cat > app", "-o out | cat > app"])
def test_standard_output_is_judged_and_passed_on(built, ending):
    os.symlink("/proc/self/fd/1", built / "out")
    built.run(f"ld.lld {INPUTS} -o plain")
    done = build(built, f"ld.lld {INPUTS} {ending}")
    assert (done.status, list(done.verdicts.values())) == (0, ["pass"])
    assert (built / "app").read_bytes() == (built / "plain").read_bytes()
    script(built, "wrong", 'ld.lld "$@" | head -c 300')
    assert build(built, f"ld {INPUTS} {ending}", "--linker ./wrong").status == 1


def test_to_gnu_ld_a_dash_is_a_file(built):
    assert build(built, f"ld {INPUTS} -M -o - > map").verdicts == {"-": "pass"}
    assert "Memory Configuration" in (built / "map").read_text()


@pytest.mark.needs("ld.lld")
def test_a_named_pipe(built):
    done = build(built, f"mkfifo pipe; cat pipe > app & ld.lld {INPUTS} -o pipe; wait")
    assert done.verdicts == {"pipe": "pass"}
    assert (built / "app").read_bytes().startswith(b"\x7fELF")


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (f"ld {INPUTS} -o out | cat > app", "cannot be created"),
        (f"mkfifo pipe; exec 3<> pipe; ld {INPUTS} -o pipe || true", "and a regular file"),
        pytest.param(f"ld.lld {INPUTS} -t -o - > app", "both text", marks=pytest.mark.needs("lld")),
    ],
)
def test_what_a_stream_does_not_allow_is_not_blamed(built, command, why):
    os.symlink("/proc/self/fd/1", built / "out")
    done = build(built, command)
    assert (done.status, list(done.verdicts.values()), why in done.text) == (3, ["skip"], True)
