"""`linkspec audit` around builds for other CPUs, with no option that names one."""

import pytest

from auditing import audit
from crossing import compile_for, cpus, tool
from linkmodel.arch import ARCHES

SOURCES = {
    "main.c": "int level(void); int main(void) { return level(); }",
    "level.c": "int level(void) { return 3; }",
    "other.c": "int level(void) { return 44; }",
}
SOUND = "start.o main.o level.o -o app"

pytestmark = pytest.mark.parametrize("cpu", cpus())


def assert_passed(done, cpu):
    assert (done.status, done.verdicts) == (0, {"app": "pass"}), done.text
    (result,) = done.results
    assert result["arch"] == cpu
    assert result["relocations"]["checked"] > 0


def test_a_cross_compiler_under_make(shop, cpu):
    shop.write({**SOURCES, "Makefile": "app: main.o level.o\n\t$(CC) $^ -o $@\n"})
    assert_passed(audit(shop, f"-- make CC={tool(cpu, 'gcc')}"), cpu)


def test_a_bare_linker_and_its_output(shop, cpu):
    compile_for(shop, cpu, SOURCES)
    assert_passed(audit(shop, f"-- {tool(cpu, 'ld')} {SOUND}"), cpu)
    assert_passed(audit(shop, f"--existing -- {SOUND}"), cpu)
    wrong = audit(shop, f"--existing -- {SOUND.replace('level.o', 'other.o')}")
    assert (wrong.status, wrong.verdicts) == (1, {"app": "fail"})


@pytest.mark.needs("clang", "ld.lld")
def test_clang_with_a_target(shop, cpu):
    shop.write(SOURCES)
    clang = f"clang --target={ARCHES[cpu].triple}"
    assert_passed(audit(shop, f"-- {clang} main.c level.c -o app"), cpu)
    bare = "-mno-relax -nostdlib -Wl,-e,main -fuse-ld=lld -w"
    assert_passed(audit(shop, f"-- {clang} {bare} main.c level.c -o app"), cpu)


def test_control_links_are_for_the_cpu_of_the_inputs(shop, cpu):
    compile_for(shop, cpu, SOURCES)
    shop.run("ar rcs libmain.a main.o start.o")
    for inputs in ("start.o main.o", "-L. -u _start -lmain"):
        done = audit(shop, f"-- {tool(cpu, 'ld')} {inputs} -o app")
        assert (done.verdicts, "rightly refused" in done.text) == ({"app": "pass"}, True), done.text
    done = audit(shop, f"-- {tool(cpu, 'ld')} {SOUND} --icf=all")
    assert (done.verdicts, "does not take --icf=all" in done.text) == ({"app": "skip"}, True)
