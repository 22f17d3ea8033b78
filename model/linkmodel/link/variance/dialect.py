"""The choices on which sound linkers differ in ways that a program can observe.

Each has a closed list of sound answers, with GNU ld's first. The model asks for an answer only
where it could matter, so the harness probes a linker only for the choices that a link depends
on.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

Dialect = Callable[[str], str]
"""A function from the name of a choice to its answer."""


class Choice(NamedTuple):
    question: str
    answers: tuple[str, ...]
    arch: str | None = None
    """The CPU, if the choice arises for only one."""


CHOICES: dict[str, Choice] = {
    "archive-search": Choice(
        "Which references does an archive serve: those before it, or all?", ("earlier", "all")
    ),
    "dependent-libraries": Choice(
        "Does a library join the link because an object names it?", ("ignored", "added")
    ),
    "archive-index": Choice("Must an archive have an index?", ("required", "optional")),
    "member-order": Choice(
        "In which order do archive members join the link?", ("taken", "command-line")
    ),
    "archive-vs-later-object": Choice(
        "Is a member extracted for a name that a later object defines?", ("member", "object")
    ),
    "archive-vs-later-library": Choice(
        "An archive, then a shared library, offer a name that only a later object uses. Who wins?",
        ("library", "member"),
    ),
    "member-vs-earlier-member": Choice(
        "An extracted member defines a name. Is an earlier member extracted for that name too?",
        ("taken", "earlier"),
    ),
    "weak-vs-archive": Choice(
        "One object uses a name and another defines it weakly. Is a strong member extracted?",
        ("weak", "member"),
    ),
    "weak-offer": Choice(
        "A member or library offers a name weakly, and a later one strongly. Who wins?",
        ("first", "strong"),
    ),
    "common-vs-archive": Choice(
        "Is a member extracted because it initialises a COMMON name?", ("member", "common")
    ),
    "common-vs-library": Choice(
        "A name is COMMON in an object and initialised in a shared library. Who wins?",
        ("library", "common"),
    ),
    "common-vs-library-bss": Choice(
        "A name is COMMON in an object and in the .bss of a shared library. Who wins?",
        ("common", "library"),
    ),
    "weak-vs-weak": Choice("Which of two weak definitions wins?", ("first", "last")),
    "comdat": Choice("Which of two COMDAT groups with one signature is kept?", ("first", "last")),
    "equal-absolutes": Choice(
        "May an absolute symbol be defined twice with one value?", ("accepted", "refused")
    ),
    "as-needed-weak": Choice(
        "Does a weak reference keep an --as-needed library?", ("dropped", "kept")
    ),
    "as-needed-before-use": Choice(
        "Does an --as-needed library serve an object that comes after it?", ("dropped", "kept")
    ),
    "as-needed-indirect": Choice(
        "Is an --as-needed library kept for another library that uses it but does not list it?",
        ("kept", "dropped"),
    ),
    "as-needed-gc": Choice(
        "Does a reference that --gc-sections drops keep an --as-needed library?",
        ("kept", "dropped"),
    ),
    "library-undefined": Choice(
        "May a program link to a library with a reference that nothing defines?",
        ("refused", "accepted"),
    ),
    "library-needs-hidden": Choice(
        "May a program hide a name that one of its libraries needs?", ("refused", "accepted")
    ),
    "undefined-version": Choice(
        "May a version script name a symbol that nothing defines?", ("accepted", "refused")
    ),
    "text-relocations": Choice(
        "Are text relocations accepted if no option allows or forbids them?",
        ("accepted", "refused"),
    ),
    "start-stop-gc": Choice(
        "Does a reference to __start_x or __stop_x save section x from --gc-sections?",
        ("kept", "dropped"),
    ),
    "group-gc": Choice(
        "Does --gc-sections keep the members of a live group that the program cannot reach?",
        ("whole", "apart"),
    ),
    "personality-gc": Choice(
        "Does --gc-sections keep a personality routine if it drops all the code that uses it?",
        ("dropped", "kept"),
    ),
    "symbolic-untyped": Choice(
        "Does -Bsymbolic-functions bind a name that has no type locally?", ("bound", "preemptible")
    ),
    "symbolic-ifunc": Choice(
        "Does -Bsymbolic-functions bind calls to an IFUNC locally?", ("preemptible", "bound")
    ),
    "built-in-list": Choice(
        "Do --dynamic-list-data and similar options bind the names that they leave out locally?",
        ("bound", "preemptible"),
    ),
    "wrap-own-references": Choice(
        "Does --wrap also divert the references of the file that defines the name?",
        ("direct", "wrapped"),
    ),
    "wrap-takes-original": Choice(
        "Does a reference that --wrap diverts still extract the member that defines the name?",
        ("left", "taken"),
    ),
    "wrap-takes-wrapper": Choice(
        "Does --wrap extract the member with the wrapper of a name that nothing refers to?",
        ("left", "taken"),
    ),
    "defsym-vs-archive": Choice(
        "Does a reference to a name that --defsym assigns still extract a member that defines it?",
        ("left", "taken"),
    ),
    "ctors": Choice("Do the entries of .ctors and .dtors run?", ("run", "ignored")),
    "ctors-alone": Choice(
        "Do the entries of .ctors and .dtors run even if no input has an init or fini array?",
        ("run", "ignored"),
    ),
    "late-priority": Choice(
        "Does a constructor with a priority above 65535 run before or after those with none?",
        ("before", "after"),
    ),
    "undefined-weak": Choice(
        "A program with libraries loads a weak, undefined name from the GOT. Who fills the slot?",
        ("loader", "zero"),
    ),
    "stack-unmarked": Choice(
        "Is the stack executable if an object has no .note.GNU-stack?", ("executable", "protected")
    ),
    "stack-request": Choice(
        "What happens if an object asks for an executable stack?",
        ("granted", "ignored", "refused"),
    ),
    "retain-symbols": Choice(
        "What becomes of an export that --retain-symbols-file leaves out?", ("exported", "local")
    ),
    "lto-object-order": Choice(
        "Does what LTO generates follow the last object before any IR, replace the first IR file,"
        " or come last?",
        ("after-object", "in-place", "last"),
    ),
    "lto-member-order": Choice(
        "Does a member that only generated code needs join at its archive, after that code, or"
        " before it?",
        ("archive", "after", "before"),
    ),
    "lto-archive-vs-library": Choice(
        "An archive, then a shared library, offer a name that only generated code uses. Who wins?",
        ("library", "member"),
    ),
    "lto-as-needed": Choice(
        "For which names does a reference in IR keep an --as-needed library before a later one?",
        ("unversioned", "any"),
    ),
    "lto-comdat": Choice(
        "An object has a COMDAT group that LTO generates too. Which copy is kept?",
        ("in-order", "generated"),
    ),
    "lto-unused-member": Choice(
        "Does a member stay if LTO removes the only reference to it?", ("kept", "dropped")
    ),
    "target2": Choice(
        "How does a C++ handler name its type, if neither an option nor the emulation says?",
        ("got-rel", "rel"),
        "arm",
    ),
    "static-base": Choice(
        "From where does code that was compiled with -frwpi count its variables' offsets?",
        ("zero", "segment"),
        "arm",
    ),
    "secure-gateways": Choice(
        "When does a secure entry function get a veneer?", ("always", "on-request"), "arm"
    ),
    "secure-entry-use": Choice(
        "What does secure code reach by the name of an entry function?",
        ("function", "veneer"),
        "arm",
    ),
    "thumb-in-script": Choice(
        "Is bit 0 of a Thumb function's address set when a script computes with it?",
        ("clear", "set"),
        "arm",
    ),
    "rpath-tag": Choice("Which tag does -rpath write?", ("runpath", "rpath")),
    "script-dot-number": Choice(
        "Inside an output section, where does `. = 0x40` count from?", ("section", "zero")
    ),
    "script-symbol-number": Choice(
        "Inside an output section, where does `x = 4` count from?", ("section", "zero")
    ),
    "script-address-arithmetic": Choice(
        "Does an operator such as `&` work on an address, or on its offset in its section?",
        ("offset", "address"),
    ),
    "script-dot-in-address": Choice(
        "In the address of a section with `>region`, is `.` the counter or in the region?",
        ("counter", "region"),
    ),
    "script-leading-zero": Choice("What kind of number is `010`?", ("octal", "decimal")),
    "script-division": Choice("How do `/` and `%` take a negative number?", ("signed", "unsigned")),
    "script-fill-width": Choice(
        "Is the fill `0x90` as long as its digits, or a word of four bytes?", ("digits", "word")
    ),
    "script-fill-scope": Choice(
        "Does FILL apply to what follows it, or to its whole section?", ("following", "section")
    ),
    "script-address-and-align": Choice(
        "A section has an address that its ALIGN does not divide. Where does it start?",
        ("aligned", "address"),
    ),
    "script-load-alignment": Choice(
        "Is the load address of `AT>region` aligned only as ALIGN states, or as the inputs ask?",
        ("stated", "inputs"),
    ),
    "script-load-region": Choice(
        "Where is a section with no AT loaded, after one with `AT>region`: next in that region,"
        " where it runs, or as far from there as the one before?",
        ("region", "own", "shifted"),
    ),
    "script-unallocated-address": Choice(
        "Where does a COPY or INFO section with no address start?", ("counter", "zero")
    ),
    "script-data-allocates": Choice(
        "Does BYTE or LONG make a section of unloaded inputs one that is loaded?",
        ("loaded", "unloaded"),
    ),
    "script-sort-patterns": Choice(
        "Are the sections of two SORT patterns in one rule sorted together?", ("together", "apart")
    ),
    "script-exclude-scope": Choice(
        "Does EXCLUDE_FILE in a list apply to the next pattern, or to the rest?", ("next", "rest")
    ),
    "script-member-pattern": Choice(
        "Is a file pattern tried on an archive member's name, or on `archive:member`?",
        ("member", "path"),
    ),
    "script-named-file": Choice(
        "Does a file that a rule names in full become an input?", ("opened", "ignored")
    ),
    "script-as-input": Choice(
        "Is SECTIONS in an input file added to the built-in layout, or used in its place?",
        ("added", "replaces"),
    ),
    "script-output-format": Choice(
        "Under -T with no OUTPUT_FORMAT, does a last -b binary make the output flat too?",
        ("flat", "elf"),
    ),
    "script-entry": Choice(
        "Under -T with no ENTRY, does a program start at .text or at _start?", ("text", "_start")
    ),
    "script-end-names": Choice(
        "Under SECTIONS, does the linker still define _end, _etext and their like?",
        ("undefined", "defined"),
    ),
    "script-array-names": Choice(
        "Under -T, does the linker still define __init_array_start and its like?",
        ("undefined", "defined"),
    ),
    "script-gc-constructors": Choice(
        "Under -T, what does --gc-sections do with constructors that lack KEEP?",
        ("dropped", "kept"),
    ),
    "script-defsym-order": Choice(
        "Is a --defsym that follows -T carried out after the script, or before it too?",
        ("after", "before", "before-if-unassigned"),
    ),
}

RETIRED: dict[str, Choice] = {
    "link-order-gc": Choice(
        "Does live code save an SHF_LINK_ORDER section that describes it from --gc-sections?",
        ("kept", "dropped"),
    ),
}
"""Former choices whose other answer proved to be a bug, so that every linker is held to the first.
Stored specs, rubrics and dialect files may still name them."""
NAMED_CHOICES = CHOICES | RETIRED


def pinned(answers: Mapping[str, str] | None = None) -> Dialect:
    """The dialect with these answers, and GNU ld's for the rest."""
    given = dict(answers or {})
    return lambda choice: given.get(choice, CHOICES[choice].answers[0])
