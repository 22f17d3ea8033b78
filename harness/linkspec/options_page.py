"""Generates the manual's page of linker options from the model's option table.

Run as a module, this prints docs/reference/options.md.
"""

from collections import Counter

from linkmodel.link.options.rows import Row, Treatment
from linkmodel.link.options.spelling import spellings_of
from linkmodel.link.options.table import TOPICS

_HEAD = """\
# Linker options

Every option and `-z` keyword in the `--help` of GNU ld, gold, lld and mold is listed here.

| Treatment | Meaning | Spellings |
|---|---|---|
| modelled | The plan or the audit takes it into account | {modelled} |
| no effect | The loaded program means the same without it. Messages, reports and the choice among equivalent layouts are not checked | {no effect} |
| unchecked | It has an effect that no check looks at. The link is `partial`, and the result names the option | {unchecked} |

An option or a value that is not listed is unchecked. A long option takes one dash or two, and may be
shortened to an unambiguous prefix, as with GNU ld. `=…` is a value, which may also be the next word.
`[=…]` is an optional value. `ld.linkspec` refuses, and names, any option that it does not implement.

For some options, only a part of the effect is checked.

| Option | What is checked |
|---|---|
| `--unresolved-symbols` and related options | A program may resolve an undefined symbol to zero, or leave it to the loader |
| `--noinhibit-exec` | The linker may refuse the link or continue. If a finding could be an error that it reported, the link is `partial` |
| `--symbol-ordering-file`, `--shuffle-sections` | The order within each output section. Constructors of one priority may move. Under `SECTIONS` they are unchecked |
| `--sort-section` | The order under `SECTIONS`. Without a script, lld and mold ignore it, so any order passes |
| `--section-order` | Each section's place and each symbol, if the list starts with an address, never goes back, and has `EHDR` and `PHDR` |
| `--unique` | A section that it names is merged with no other. It is unchecked where it may split `.init`, an array or a set |
| `--copy-dt-needed-entries` | The libraries are looked for in `-rpath-link`, the run-time paths and the usual folders. gold may refuse to use them |
| `--remap-inputs` | The files that the command names after it. A link in which it matches any other file is not judged |
| `--separate-debug-file` | That `.gnu_debuglink` names the file, and no debug section is left. The debug file itself is not checked |
| `--gdb-index`, `--debug-names` | That there is one index. gdb's must list the right units, and cover the code that `.debug_aranges` gives each. A note says that the rest is not checked |
| `--image-base`, `-Ttext-segment` | The first segment's address, unless a script's `SECTIONS` decides it. If other options give addresses too, another address makes the link `partial` |
| `-S`, `-s` | No debug section is left. Under `-r`, an output that keeps all of them, as lld's does, is `partial` |
| `--no-relax` | On RISC-V, only alignment padding is deleted. An instruction that is rewritten in place need only keep its meaning |
| `--gc-sections`, `--icf` | Nothing that is needed is dropped or folded. A linker may keep more than it needs to, unless a spec states otherwise |
| `--hash-style`, `--no-eh-frame-hdr`, `--no-gdb-index`, `--no-export-dynamic` | What is asked for is there. A further table, or a program's further export, passes |
| `--defsym`, `--discard-none` | Every use of a symbol, and every entry that `.symtab` has. `.symtab` may leave out any symbol |
| `--build-id`, `--package-metadata`, `-x`, `--section-start` | Under `-r`, a linker may ignore them |
| `--compress-debug-sections` | A section that would shrink to less than half must be compressed |
| `-z pack-relative-relocs` | There is a `DT_RELR` exactly if one is asked for and there is something to pack |
| `--fix-cortex-a53-843419`, `--fix-cortex-a53-835769` | No harmful sequence is left in what mapping symbols mark as code |
| `-O2`, `--branch-to-branch` | A call of a function that only jumps may go to where the jump leads |
| `-fsplit-stack`, given to the compiler | A function that uses ordinary code has both its test of the stack and its call of `__morestack` changed, or neither |

A linker must refuse a value that has no meaning: a malformed number or `--defsym`, an alignment that is not a power of two,
or an unknown word after `--icf`, `--hash-style`, `--unresolved-symbols`, `--orphan-handling`, `--sort-common` or `--lto`.

A linker may refuse a command that is inconsistent: a stray `--end-group`, two kinds of output, an output that is an input,
or a map that cannot be written. The link is then a `skip`.

This page is made from [the table](../../model/linkmodel/link/options/table.py) by
`python -m linkspec.options_page > docs/reference/options.md`.
"""  # noqa: E501


def options_page() -> str:
    rows = [row for topic in TOPICS.values() for row in topic]
    counts = Counter(row.treatment.value for row in rows for _ in spellings_of(row))
    lines = [_HEAD.format_map(counts)]
    for topic, own in TOPICS.items():
        lines += [f"## {topic}\n", "| Option | Treatment | What it does |\n|---|---|---|"]
        lines += map(_line, sorted(own, key=lambda row: list(Treatment).index(row.treatment)))
        lines.append("")
    return "\n".join(lines[:-1]) + "\n"


def _line(row: Row) -> str:
    shown = ", ".join(f"`{_as_typed(spelling)}`" for spelling in spellings_of(row))
    return f"| {shown} | {row.treatment} | {row.says} |"


def _as_typed(spelling: str) -> str:
    """Turn a spelling of the option table into the form that a user types."""
    name = spelling.rstrip("[=?]*")
    value = {"": "", "=": "=…", "*": "…"}.get(spelling[len(name) :], "[=…]")
    if name.startswith("z:"):
        return f"-z {name[2:]}{value}"
    if len(name.partition("=")[0]) == 1:
        return f"-{name}{value}".replace("=", " ")
    return f"{'-' if name[0].isupper() else '--'}{name}{value}"


if __name__ == "__main__":
    print(options_page(), end="")
