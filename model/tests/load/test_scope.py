"""The model finds the files, and refuses the programs, that the real loaders do."""

import shutil
from pathlib import Path

import pytest

from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.initialise import dependency_order
from linkmodel.load.module import Start
from linkmodel.load.scope import build_scope

INTERPRETERS = {"glibc": "/lib64/ld-linux-x86-64.so.2", "musl": "/lib/ld-musl-x86_64.so.1"}
LOADERS = [pytest.param(name, marks=pytest.mark.needs(path)) for name, path in INTERPRETERS.items()]
REFUSED = "refused"
RPATH, RUNPATH = "--disable-new-dtags -rpath", "--enable-new-dtags -rpath"


@pytest.fixture
def chain(shop):
    """The program exits with the number of the folder from which libinner.so was taken."""
    shop.compile(
        {f"inner{n}.c": f"int inner(void) {{ return {n}; }}" for n in (1, 2, 3)}
        | {
            "outer.c": "int inner(void); int outer(void) { return inner(); }",
            "main.c": "int outer(void); int main(void) { return outer(); }",
        },
        "-fPIC",
    )
    for n in "123":
        (shop / n).mkdir()
        shop.run(f"ld -shared -soname libinner.so inner{n}.o -o {n}/libinner.so")
    (shop / "lib").mkdir()
    return shop


def link(shop, loader, program="", library=""):
    shop.run(f"ld -shared outer.o 1/libinner.so {library} -o lib/libouter.so")
    shop.run(
        f"ld -pie -dynamic-linker {INTERPRETERS[loader]} start.o main.o lib/libouter.so "
        f"-rpath-link 1 {program} -o app"
    )


def scope_of(shop, **environment):
    return build_scope(Start(Path("app"), shop.folder, environment))


def outcomes(shop, **environment):
    """The model's, and the real loader's."""
    status = shop.run("./app", check=False, env=environment).returncode
    real = REFUSED if status == 127 else status
    try:
        modules = scope_of(shop, **environment).modules
    except Refused:
        return REFUSED, real
    inner = next(m for m in modules if m.path.name == "libinner.so")
    return int(inner.path.resolve().parent.name), real


@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize(
    ("program", "library", "environment", "glibc", "musl"),
    [
        ("", "", {}, REFUSED, REFUSED),
        ("", "", {"LD_LIBRARY_PATH": "nowhere:2:1"}, 2, 2),
        ("", "", {"LD_LIBRARY_PATH": "nowhere;2:1"}, 2, 1),
        ("", "", {"LD_LIBRARY_PATH": "$ORIGIN/2:1"}, 2, 1),
        (f"{RPATH} $ORIGIN/1", "", {"LD_LIBRARY_PATH": "2"}, 1, 2),
        (f"{RUNPATH} $ORIGIN/1", "", {}, REFUSED, 1),
        (f"{RPATH} 1", f"{RPATH} ${{ORIGIN}}/../2", {}, 2, 2),
        (f"{RPATH} 1", f"{RPATH} nowhere", {}, 1, 1),
        (f"{RPATH} 1", f"{RUNPATH} nowhere", {}, REFUSED, 1),
        (f"{RPATH} 1", f"{RUNPATH} 2", {"LD_LIBRARY_PATH": "3"}, 3, 3),
        ("", "", {"LD_PRELOAD": "3/libinner.so"}, 3, REFUSED),
        ("", f"{RUNPATH} 1", {"LD_PRELOAD": "missing.so 3/libinner.so"}, 3, 3),
        (f"{RUNPATH} 2", f"{RUNPATH} 1", {"LD_PRELOAD": "libinner.so"}, 2, 1),
    ],
)
def test_search(chain, loader, program, library, environment, glibc, musl):
    link(chain, loader, program, library)
    expected = glibc if loader == "glibc" else musl
    assert outcomes(chain, **environment) == (expected, expected)


@pytest.mark.parametrize("loader", LOADERS)
def test_an_empty_folder_name_is_the_current_folder_to_glibc_alone(chain, loader):
    link(chain, loader)
    (chain / "libinner.so").symlink_to("3/libinner.so")
    expected = 3 if loader == "glibc" else 2
    assert outcomes(chain, LD_LIBRARY_PATH=":2") == (expected, expected)


@pytest.mark.parametrize("loader", LOADERS)
def test_a_file_that_is_not_elf_ends_the_search(chain, loader):
    link(chain, loader)
    chain.write({"1/libinner.so": "GROUP ( libinner.so.1 )\n" * 9})
    assert outcomes(chain, LD_LIBRARY_PATH="1:2") == (REFUSED, REFUSED)


@pytest.mark.parametrize(("offset", "byte"), [(4, 1), (18, 183)], ids=["ELF32", "aarch64"])
def test_glibc_passes_over_a_library_for_another_cpu(chain, offset, byte):
    link(chain, "glibc")
    data = bytearray((chain / "1/libinner.so").read_bytes())
    data[offset] = byte
    (chain / "1/libinner.so").write_bytes(data)
    assert outcomes(chain, LD_LIBRARY_PATH="1:2") == (2, 2)


def test_glibc_takes_no_program_for_a_library(chain):
    link(chain, "glibc")
    shutil.copy(chain / "app", chain / "1/libinner.so")
    assert outcomes(chain, LD_LIBRARY_PATH="1:2") == (REFUSED, REFUSED)


@pytest.mark.parametrize("loader", LOADERS)
def test_a_file_is_loaded_once_under_two_names(chain, loader):
    link(chain, loader)
    (chain / "alias.so").symlink_to("lib/libouter.so")
    scope = scope_of(chain, LD_LIBRARY_PATH="1", LD_PRELOAD="./alias.so")
    assert [str(module) for module in scope.modules] == ["app", "alias.so", "libinner.so"]
    assert scope.modules[2].found_through == "LD_LIBRARY_PATH"
    assert [str(module) for module in dependency_order(scope)] == ["libinner.so", "alias.so", "app"]


@pytest.mark.parametrize(
    ("library", "environment", "named"),
    [
        (f"{RUNPATH} $LIB", {}, r"\$LIB"),
        ("-F libinner.so", {}, "DT_FILTER"),
        (f"{RUNPATH} 1", {"LD_DYNAMIC_WEAK": "1"}, "LD_DYNAMIC_WEAK"),
    ],
)
def test_what_is_not_modelled_is_named(chain, library, environment, named):
    link(chain, "glibc", library=library)
    with pytest.raises(Unmodelled, match=named):
        scope_of(chain, **environment)
