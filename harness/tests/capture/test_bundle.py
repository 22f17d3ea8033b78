"""A saved link is repeated from another folder, once all that it came from is gone."""

import os
import shlex
import shutil
import sysconfig

import pytest

from auditing import SOUND, audit, build, script
from workshop import Workshop

ODD = "it's $(touch x) `touch x`; {a}\n#"
BUILD = """
    mkdir lib hidden 'thin dir' out
    gcc -shared -nostdlib deep.o -o hidden/libdeep.so -Wl,-soname,libdeep.so
    gcc -shared -nostdlib user.o -Lhidden -ldeep -o lib/libuser.so -Wl,-soname,libuser.so
    cp level.o extra.o 'thin dir'; ar rcT lib/libthin.a "$PWD/thin dir/level.o" 'thin dir/extra.o'
    echo "GROUP ( $PWD/lib/libthin.a -luser )" > lib/liblist.so
    echo '{ global: main; local: *; };' > map
    echo "-L$PWD/lib -llist @$PWD/inner" > outer; echo "--version-script=$PWD/map" > inner
    cd out; LD_LIBRARY_PATH=$PWD/../hidden gcc ../all.o -Wl,@../outer,-Map,$PWD/map -o app
    cd ..; rm -r lib hidden 'thin dir' map outer inner
"""
SOURCES = {
    "all.c": "int level(), user(), extra(); int main() { return level() + user() + extra(); }",
    "user.c": "int deep(); int user() { return deep(); }",
    "deep.c": "int deep() { return 1; }",
    "extra.c": "int extra() { return 1; }",
}


@pytest.fixture
def away(tmp_path_factory):
    away = Workshop(tmp_path_factory.mktemp("away"))
    script(away, "wrong", 'exec ld "$@" -z execstack')
    return away


def moved(shop, away):
    (bundle,) = (shop / "saved").iterdir()
    shutil.move(bundle, away / "a bundle")
    shutil.rmtree(shop.folder)


def repeat(away, linker, *arguments, with_linkspec=True):
    path = os.defpath + (f":{sysconfig.get_path('scripts')}" if with_linkspec else "")
    environment = {**os.environ, "PATH": path, "LD": linker}
    return away.run(["sh", "a bundle/repro.sh", *arguments], check=False, env=environment)


def test_a_bundle_has_all_that_its_link_reads(built, away):
    built.compile(SOURCES, "-fPIC")
    done = build(built, BUILD, f"--linker {away / 'wrong'} --include app --save saved")
    assert "again: sh saved/out_app/repro.sh" in done.text
    moved(built, away)
    again = repeat(away, "")
    assert (again.returncode, "rule structure.stack" in again.stdout) == (1, True), again
    assert repeat(away, "absent", "--existing").stdout.count("rule structure.stack") == 1
    assert "Not saved" not in (away / "a bundle/repro.sh").read_text()
    assert not list((away / "a bundle").rglob("libc.a"))
    for linker in filter(shutil.which, ("ld.bfd", "ld.gold", "ld.lld", "ld.mold")):
        opened = repeat(away, f"{linker} --dependency-file=/proc/self/cwd/d", with_linkspec=False)
        assert (opened.returncode, opened.stderr) == (0, "")
        (listing,) = (away / "a bundle/work").rglob("d")
        names = [name for name in listing.read_text().split() if name.startswith("/")]
        assert [name for name in names if not name.startswith(str(away / "a"))] == []
    assert not built.folder.exists()


def test_names_stay_text(built, away):
    (built / ODD).mkdir()
    shutil.copy(built / "level.o", built / ODD / f"{ODD}\udcff.o")
    inputs = ["../start.o", "../main.o", f"{built / ODD / ODD}\udcff.o", "-o", f"-{ODD}"]
    command = shlex.join(["env", "-C", ODD, "ld", *inputs])
    assert audit(built, f"--linker {away / 'wrong'} --save saved -- {command}").status == 1
    moved(built, away)
    assert repeat(away, "./wrong", with_linkspec=False).returncode == 0
    assert len(list(away.folder.rglob(f"-{ODD}"))) == 1
    assert not list(away.folder.rglob("x"))


def test_a_library_from_the_linkers_own_folders_is_saved(built, away):
    built.run(f"ld {SOUND} -z execstack -static -lm")
    assert audit(built, f"--existing --save saved -- {SOUND} -static -lm").status == 1
    moved(built, away)
    done = repeat(away, "ld.bfd --trace", with_linkspec=False)
    assert done.returncode == 0
    assert [line for line in done.stdout.split() if "libm" in line]
    assert not [line for line in done.stdout.split() if line.startswith(("/usr", "/lib"))]


def test_a_refused_link_and_one_to_dev_null_are_saved(built, away):
    script(away, "refuses", 'case "$*" in *level.o*) exit 1;; esac; exec ld "$@"')
    audit(built, f"--linker {away / 'refuses'} --save saved -- ld {SOUND} -o /dev/null")
    moved(built, away)
    assert [repeat(away, linker).returncode for linker in ("", "ld")] == [1, 0]


@pytest.mark.parametrize(
    ("compiler", "linker"),
    [
        ("gcc -flto -g", "ld"),
        pytest.param(
            "clang -flto=thin -fuse-ld=lld", "ld.lld", marks=pytest.mark.needs("clang", "lld")
        ),
    ],
)
def test_a_link_with_lto_is_repeated_without_its_compiler(
    built, away, compiler, linker, monkeypatch
):
    script(away, "wrong", f'exec {linker} "$@" -z execstack')
    audit(built, f"--linker {away / 'wrong'} --save saved -- {compiler} main.c level.c -o app")
    moved(built, away)
    monkeypatch.setenv("CC", "false")
    done = repeat(away, linker)
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done
    if linker == "ld":  # For other resolutions, the saved objects will not do.
        assert repeat(away, "ld -E", with_linkspec=False).returncode == 1
        monkeypatch.delenv("CC")
        assert repeat(away, "ld -E").returncode == 0


def test_only_its_own_earlier_bundle_is_replaced(built, away):
    (built / "saved/app").mkdir(parents=True)
    (built / "saved/app/mine").touch()
    for _ in range(2):
        audit(built, f"--linker {away / 'wrong'} --save saved -- ld {SOUND}")
    assert sorted(os.listdir(built / "saved")) == ["app", "app-2"]
    assert (built / "saved/app/mine").exists()
    assert (built / "saved/app-2/output").read_bytes() == (built / "app").read_bytes()
