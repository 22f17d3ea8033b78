"""Scenarios in which a sound linker was once blamed."""

import pytest

from bench import invoke
from fuzzing import target_for
from linkspec.generate.scenario import Definition, File, Input, Scenario, Settings, Use


def main(*uses, **more):
    return File("main", uses=uses, **more)


def given(kind, name, *definitions, **more):
    return Input((File(name, definitions),), kind, **more)


SCENARIOS = {
    ("ld.gold", "one of two versions is copied"): Scenario(
        main(Use("var1", "lea", version="V1"), Use("var1")),
        (given("library", "a", Definition("var1", "a", version="@V1"), Definition("var1", "b")),),
    ),
    ("ld.bfd", "-r keeps a weak reference beside a strong one to a version"): Scenario(
        main(Use("fn1", weak=True)),
        (
            Input((File("z", uses=(Use("fn1", version="V1"),)),)),
            given("library", "a", Definition("fn1", "a", version="@@V1")),
        ),
        is_partial=True,
    ),
    ("ld.lld-22", "a library calls its own absolute symbol"): Scenario(
        main(Use("abs1", "number-call")),
        (given("objects", "a", Definition("abs1", "a")),),
        "shared",
    ),
    ("ld.lld-22", "an assigned name is in an archive and a library"): Scenario(
        main(Use("var2"), definitions=(Definition("var1", "a"),)),
        (
            given("archive", "a", Definition("var2", "b")),
            given("library", "b", Definition("var2", "c")),
        ),
        settings=Settings(("--defsym=var2=var1",)),
    ),
}


@pytest.mark.parametrize(
    ("linker", "name"), [pytest.param(*key, marks=pytest.mark.needs(key[0])) for key in SCENARIOS]
)
def test_the_linker_is_not_blamed(tmp_path, linker, name):
    outcome = target_for(linker, tmp_path).try_one(SCENARIOS[linker, name])
    assert outcome.ending == "audited"
    assert not outcome.findings


EMPTY_GOT = """
title: A script leaves an empty GOT beyond every segment
arch: i386
sources:
  main.s: ".globl main; main: add $_GLOBAL_OFFSET_TABLE_, %ecx; ret"
  app.ld: |
    ENTRY(_start) SECTIONS {
      . = 0x400000 + SIZEOF_HEADERS; .text : { *(.text) }
      . = 0x600000; .data : { LONG(1) }
      . = 0x700000; .bss : { *(.bss) }
    }
link: {app: -T app.ld main.o}
"""


@pytest.mark.needs("i686-linux-gnu-gcc")
def test_an_empty_got_may_lie_where_a_script_leaves_it(shop):
    shop.write({"case.yaml": EMPTY_GOT})
    assert invoke("run", shop / "case.yaml", "--arch", "i386", "--linker", "model").exit_code == 0


DISTANCE_TO_IFUNC = """
title: A difference of labels that ends at an IFUNC leads to what its resolver returns
arch: riscv64
matrix:
  - narrow: {FIELD: .long, LOAD: lw}
    wide: {FIELD: .quad, LOAD: ld}
sources:
  main.s: |
    .globl main; main: lla a0,1f; LOAD a1,(a0); add a0,a0,a1; jr a0
    .data; .balign 8; 1: FIELD chosen-.
  chosen.s: |
    .globl chosen; .type chosen,@gnu_indirect_function
    chosen: lla a0,1f; ret; 1: li a0,42; ret
link: {app: -pie main.o chosen.o}
run: {exit: 42}
"""


@pytest.mark.needs("riscv64-linux-gnu-gcc")
def test_the_model_takes_a_distance_to_an_ifunc_to_its_plt_entry(shop):
    shop.write({"case.yaml": DISTANCE_TO_IFUNC})
    done = invoke("run", shop / "case.yaml", "--arch", "riscv64", "--linker", "model")
    assert "2 passed" in done.output, done.output


@pytest.mark.parametrize(
    "linker", ["ld.bfd", pytest.param("ld.lld", marks=pytest.mark.needs("ld.lld"))]
)
def test_an_assigned_name_need_not_have_the_type_of_its_operand(tmp_path, linker):
    definitions = Definition("fn1", "a"), Definition("var1", "b")
    settings = Settings(("-Bsymbolic-functions", "--defsym=fn2=fn1", "--defsym=var2=var1"))
    library = main(Use("fn2"), Use("var2"), definitions=definitions)
    outcome = target_for(linker, tmp_path).try_one(Scenario(library, (), "shared", settings))
    assert (outcome.ending, outcome.findings) == ("partial", ())
