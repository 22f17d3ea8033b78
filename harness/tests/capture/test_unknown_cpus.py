"""A link for a CPU, word size or byte order that the model lacks is a skip that names it."""

import pytest

from auditing import audit

pytestmark = pytest.mark.needs("clang", "ld.lld")

SOURCE = "int n = 1; void _start(void) { for (;;) n++; }"


@pytest.mark.parametrize(
    ("target", "options", "name"),
    [
        ("powerpc64le-linux-gnu", "", "64-bit little-endian PowerPC"),
        ("powerpc-linux-gnu", "-m elf32ppc", "32-bit big-endian PowerPC"),
        ("mipsel-linux-gnu", "-e _start", "32-bit little-endian MIPS"),
        ("aarch64_be-linux-gnu", "-EB", "64-bit big-endian AArch64"),
    ],
)
def test_it_is_a_skip_that_names_the_cpu(shop, target, options, name):
    shop.write({"a.c": SOURCE})
    shop.run(f"clang --target={target} -c a.c")
    link = f"ld.lld {options} a.o"
    done = audit(shop, f"-- sh -c '{link} -o app; {link} a.o -o refused; true'")
    assert (done.status, done.verdicts) == (3, {"app": "skip", "refused": "skip"}), done.text
    assert all(name in str(result) for result in done.results), done.text
