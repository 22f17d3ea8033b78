"""Right links for the other CPUs that the audit could take for wrong ones."""

import pytest

from crossing import audit_for, compile_for, on

MAIN = ".text; .globl main; main: "


def case(name, cpu, linker, sources, arguments):
    return pytest.param(cpu, linker, sources, arguments, id=name, marks=on(cpu, linker))


@pytest.mark.parametrize(
    ("cpu", "linker", "sources", "arguments"),
    [
        case(
            "a section starts with 64 KiB of padding",
            "riscv64",
            "ld",
            {"a.s": MAIN + "tail far", "b.s": ".balign 65536; .globl far; far: li a0,97; ret"},
            "start.o a.o b.o",
        ),
        case(
            "_end is in an empty section past the last segment",
            "i386",
            "ld.lld-22",
            {"a.s": MAIN + "add $_GLOBAL_OFFSET_TABLE_,%ebx; mov _end@GOT(%ebx),%eax"},
            "-shared -z now a.o",
        ),
    ],
)
def test_a_right_link_has_no_finding(shop, cpu, linker, sources, arguments):
    compile_for(shop, cpu, sources)
    assert not audit_for(shop, cpu, linker, arguments).findings
