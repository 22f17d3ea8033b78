"""The wheel holds both packages, the specs and the corpus, however it is built."""

import os
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("route", [["--wheel"], []], ids=["from-the-tree", "through-the-sdist"])
def test_a_wheel_runs_the_shipped_specs_outside_the_checkout(shop, route):
    shop.run([sys.executable, "-m", "build", "--no-isolation", *route, "-o", "dist", str(ROOT)])
    with zipfile.ZipFile(next((shop / "dist").glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
        wheel.extractall(shop / "site")
    data = [p for d in ("specs", "corpus") for p in (ROOT / d).rglob("*") if p.is_file()]
    assert {f"linkspec/{path.relative_to(ROOT)}" for path in data} <= names
    assert {n.split("/")[0] for n in names if "dist-info" not in n} == {"linkmodel", "linkspec"}
    env = {**os.environ, "PYTHONPATH": str(shop / "site")}
    command = [sys.executable, "-m", "linkspec", "run", "-k", "strong-after-weak", "--linker"]
    done = shop.run([*command, "ld", "--linker", "false"], env=env, check=False)
    assert "ld: 1 passed" in done.stdout
    again = done.stdout.partition("again: ")[2].splitlines()[0]
    assert "linkspec run site/linkspec/specs/" in again
    assert "FAIL strong-after-weak" in shop.run(["sh", "-c", again], env=env, check=False).stdout
