"""Links are audited while the build goes on."""

import marshal
import subprocess

import pytest

from bench import LINKSPEC
from linkspec.capture.shim import RECORDS, STARTS
from linkspec.capture.snapshot import CaptureError, take_snapshots


def test_a_link_is_judged_before_the_build_ends_and_reported_after_it(shop):
    """The build waits for the line of progress, so it could not end if the audit waited for it."""
    shop.compile({"main.c": "int main(void) { return 0; }"})
    shop.write({"faulty": '#!/bin/sh\nexec ld.bfd "$@" -e main\n'})
    (shop / "faulty").chmod(0o755)
    build = """
        ld start.o main.o -o first
        until grep -q 'audited so far' progress; do sleep 0.05; done
        ld start.o main.o -o second; echo the build ends
    """
    command = [*LINKSPEC, "audit", "--linker", "./faulty", "--", "sh", "-c", build]
    with (shop / "progress").open("w") as progress:
        done = subprocess.run(
            command,
            cwd=shop.folder,
            stdout=subprocess.PIPE,
            stderr=progress,
            text=True,
            timeout=120,
        )
    line = "linkspec: 1 of 1 links audited so far: 0 passed, 1 failed"
    assert (shop / "progress").read_text().splitlines()[0] == line
    assert done.stdout.startswith("the build ends\nFAIL first")
    assert (done.returncode, "FAIL second" in done.stdout) == (1, True)


def test_a_record_that_is_half_written_waits_until_the_build_has_ended(tmp_path):
    (tmp_path / RECORDS).mkdir()
    (tmp_path / STARTS).mkdir()
    (tmp_path / RECORDS / "1-1").write_bytes(marshal.dumps({"started": 1})[:-2])
    assert take_snapshots(tmp_path, is_last_look=False) == []
    with pytest.raises(CaptureError, match="could not be recorded"):
        take_snapshots(tmp_path, is_last_look=True)
