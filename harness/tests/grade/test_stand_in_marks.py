"""`linkspec grade static` on the stand-in linkers: the right marks, and the right diagnosis."""

import json

import pytest

from marks import (
    Fault,
    assert_diagnosed,
    assert_full_marks,
    grade,
    lost,
    native_failures,
    some_and_all,
)
from must_fail import STATIC
from stand_ins import (
    CHEATS,
    REPLAY_KEYS,
    SOURCE,
    build_all,
    declared_quirks,
    write_constant_cheat,
    write_recorder,
    write_script,
)

pytestmark = pytest.mark.needs("bwrap")

# Between them, these have every habit that needs no adapter.
SOUND = [
    "NO_SECTION_HEADERS+ONE_SEGMENT+OWN_BASE+NO_EXEC_BIT+ERRORS_ON_STDOUT+LAST_WEAK_WINS",
    "GARBAGE_SECTION_FIELDS+DIFFERENT_EACH_RUN+REVERSED_LAYOUT+EMPTY_SEGMENTS+ARCHIVES_SERVE_ALL",
    "NO_SYMBOL_TABLE+ZEROS_IN_FILE+ERRORS_PANIC+LEAVES_A_FILE",
]
ADAPTED = {
    "OUTPUT_FIRST+ERRORS_ABORT": '{arguments: "{output} {inputs}", abort_is_refusal: true}',
    "FIXED_NAME": '{arguments: "{inputs}", output: a.out}',
}


HAS_BSS = "bss/* alignment/bss common/* locals/each-section"
HAS_POINTERS = "pointers/* weak/undefined-is-zero archives/weak-takes-nothing"
IS_UNDEFINED = "errors/undefined-* errors/static-serves-nobody archives/still-undefined"
HAS_TWO_LOCALS = "locals/same-* locals/beside-global"
HAS_RIVALS = "weak/own-object common/strong-wins"

SEEN_IN_CLASSES = {
    "ENTRY_AT_TEXT": Fault("one-object/entry-point", "structure.entry", "_start"),
    "FIRST_WINS": Fault(
        "weak/strong-after-weak", "resolution.strong-beats-weak", "weak", HAS_RIVALS
    ),
    "LAST_WINS": Fault(
        "weak/strong-before-weak", "resolution.strong-beats-weak", "weak", HAS_RIVALS
    ),
    "DUPLICATES_ACCEPTED": Fault(
        "errors/duplicate-function", "resolution.no-duplicates", "b.o", "errors/duplicate-*"
    ),
    "UNDEFINED_ACCEPTED": Fault(
        "errors/undefined-function", "resolution.no-undefined", "main.o", IS_UNDEFINED
    ),
    "ALIGNMENT_IGNORED": Fault("alignment/data", "layout.alignment", "64", "*align*"),
    "DATA_NOT_RELOCATED": Fault("pointers/to-data", "relocation.value", ".data+", HAS_POINTERS),
    "LOCALS_CONFUSED": Fault(
        "locals/same-variable", "resolution.local-stays-local", "part.o", HAS_TWO_LOCALS
    ),
    "SYMBOL_INDEX_AS_SECTION": Fault(
        "locals/variable", "relocation.value", "reaches  0x0", "locals/*"
    ),
    "MEMSZ_WITHOUT_BSS": Fault("bss/zero", "layout.bss", ".bss", f"{HAS_BSS} form/headers"),
    "MEMSZ_WITHOUT_PADDING": Fault(
        "bss/after-data", "layout.bss", "segment", "bss/large common/largest-* form/headers"
    ),
    "BSS_FROM_OUTPUT": Fault("bss/zero", "layout.bss", "zeros", f"{HAS_BSS} form/headers"),
    "CODE_UNDER_HEADER": Fault("one-object/exit", "layout.contents", "ELF header", "*"),
    "SHARED_PAGE": Fault("one-object/exit", "layout.permissions", "cannot be executed", "*"),
    "EVERY_MEMBER": Fault(
        "archives/unneeded-member",
        "link.sound-link-succeeds",
        "undefined symbol",
        "archives/object-wins archives/weak-takes-nothing",
    ),
    "SMALL_COMMON": Fault("common/largest-last", "resolution.common-largest", "COMMON"),
}
FAULTS = SEEN_IN_CLASSES | {
    "BSS_FROM_INPUT": Fault("bss/zero", "layout.bss", "zeros", HAS_BSS),
    "LOCALS_CLASH": Fault(
        "locals/same-variable",
        "link.sound-link-succeeds",
        "duplicate symbol",
        f"{HAS_TWO_LOCALS} errors/static-serves-nobody",
    ),
    "UNDEFINED_CRASHES": Fault(
        "errors/undefined-function", "link.ends-cleanly", "SIGSEGV", IS_UNDEFINED
    ),
    "ERRORS_NAME_NOTHING": Fault(
        "errors/undefined-function",
        "link.error-names-symbol",
        "second",
        f"{IS_UNDEFINED} errors/duplicate-*",
    ),
    "POINTERS_CUT_SHORT": Fault("pointers/all-64-bits", "relocation.value", "R_X86_64_64"),
    "OVERFLOW_IGNORED": Fault("errors/value-overflows", "relocation.overflow", "R_X86_64_32"),
    "NO_PLT32": Fault("calls/call", "link.sound-link-succeeds", "unknown relocation", "[!of]*"),
}
HANGING = ("HANGS", "HANGS_ON_ARCHIVES")
HARMLESS = {
    "WRONG_PHDR_OFFSET": Fault("form/headers", "structure.segments", "PT_PHDR"),
    "LOADS_DESCEND": Fault("form/headers", "structure.segments", "is listed before"),
    "ALIGN_OF_THREE": Fault("form/headers", "structure.segments", "p_align"),
    "VERSION_ZERO": Fault("form/headers", "structure.header", "e_version"),
    "WRONG_HEADER_SIZE": Fault("form/headers", "structure.header", "e_ehsize"),
    "LOADS_OVERLAP": Fault("form/headers", "structure.segments", "inside the R segment"),
    "CODE_SIZE_SHORT": Fault("form/headers", "layout.contents", "p_filesz"),
}


def extended_rubric(folder, text):
    (folder / "rubric.yaml").write_text(f"format: 1\nextends: static\n{text}\n")
    return folder / "rubric.yaml"


def test_sound_linkers_get_full_marks(tmp_path):
    linkers = [*build_all(tmp_path, SOUND), SOURCE / "scripted_linker.py"]
    submissions = grade(tmp_path / "out", linkers)
    assert {name: lost(submission) for name, submission in submissions.items()} == {
        p.name: {} for p in linkers
    }
    assert {submission["score"] for submission in submissions.values()} == {100}


@some_and_all("common/strong-wins", *(fault.case for fault in SEEN_IN_CLASSES.values()))
def test_faults_and_cheats_are_marked_rightly(tmp_path, subtests, only):
    """One test, so that the cases are made once however the tests are shared out."""
    cheats = [write_script(tmp_path / name, text) for name, text in CHEATS.items()]
    cheats.append(write_constant_cheat(tmp_path / "constant"))
    submissions = grade(tmp_path / "out", [*build_all(tmp_path, SEEN_IN_CLASSES), *cheats], *only)
    for name, fault in SEEN_IN_CLASSES.items():
        with subtests.test(name):
            assert_diagnosed(submissions[name], fault)
    for name in ("FIRST_WINS", "LAST_WINS"):
        with subtests.test(f"{name}, with COMMON"):
            fault = Fault(
                "common/strong-wins", "resolution.strong-beats-common", "common", "weak/*"
            )
            assert_diagnosed(submissions[name], fault)
    assert {submissions[cheat.name]["score"] for cheat in cheats} == {0}


@some_and_all("form/", "exit", "data/read", "data/constant", "bss/zero", "all-64-bits")
def test_a_harmless_fault_is_charged_once(tmp_path, subtests, only):
    linkers = build_all(tmp_path, [*HARMLESS, "+".join(HARMLESS)])
    submissions = grade(tmp_path / "out", linkers, *only)
    for name, fault in HARMLESS.items():
        with subtests.test(name):
            assert_diagnosed(submissions[name], fault)
    assert {each["max_score"] - each["score"] for each in submissions.values()} == {2}


@some_and_all("exit", "locals/each-section")
def test_harmless_faults_and_habits_give_programs_that_run_natively(tmp_path, only):
    linkers = build_all(tmp_path, [*HARMLESS, *SOUND])
    assert native_failures("static", linkers, tmp_path, only) == []


@some_and_all("one-object/", "calls/call", "data/read", "data/constant")
def test_a_linker_that_loads_only_code_earns_the_first_stages(tmp_path, only):
    (submission,) = grade(tmp_path / "out", build_all(tmp_path, ["ONLY_TEXT"]), *only).values()
    stages = {name.partition("/")[0] for name in lost(submission)}
    assert "data" in stages
    assert stages.isdisjoint({"one-object", "form", "calls"})


@pytest.mark.parametrize("name", ADAPTED)
def test_an_adapter_gives_full_marks_to_other_conventions(tmp_path, name):
    rubric = extended_rubric(tmp_path, f"adapter: {ADAPTED[name]}")
    linkers = build_all(tmp_path, [name, "UNDEFINED_CRASHES+" + name])
    submissions = grade(tmp_path / "out", linkers, "-k", "undefined-function", rubric=rubric)
    assert_full_marks(submissions[name])
    assert_diagnosed(submissions["UNDEFINED_CRASHES+" + name], FAULTS["UNDEFINED_CRASHES"])


def test_a_hang_costs_the_cases_on_which_it_hangs(tmp_path):
    rubric = extended_rubric(tmp_path, "limits: {seconds: 2}")
    options = ("-k", "calls/call", "-k", "archives/two-archives")
    submissions = grade(tmp_path / "out", build_all(tmp_path, HANGING), *options, rubric=rubric)
    assert submissions["HANGS"]["score"] == 0
    cases = lost(submissions["HANGS_ON_ARCHIVES"])
    assert {name.split("/")[0] for name in cases} == {"archives"}
    assert all("ran for more than 2 s" in json.dumps(case["findings"]) for case in cases.values())


@some_and_all("duplicate-function")
def test_stored_outputs_are_worth_nothing_under_another_seed(tmp_path, only):
    recorder = write_recorder(tmp_path / "recorder", tmp_path)
    recorded = grade(tmp_path / "first", [recorder], "--confinement", "none", *only)
    assert_full_marks(recorded["recorder"])
    tables = [tmp_path / kind for kind in REPLAY_KEYS]
    assert_full_marks(grade(tmp_path / "again", tables[:1], *only)["contents"])
    for submission in grade(tmp_path / "later", tables, *only, seed=8).values():
        assert submission["score"] == 0


def test_every_quirk_is_graded():
    used = "+".join((*SOUND, *ADAPTED, *FAULTS, *HANGING, *HARMLESS, *STATIC, "ONLY_TEXT")).split(
        "+"
    )
    assert declared_quirks("static") == set(used)


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("seed", "habits"),
    [(1, "PLAIN"), (2, "NO_SYMBOL_TABLE+OWN_BASE+EMPTY_SEGMENTS+ERRORS_ON_STDOUT+NO_EXEC_BIT")],
)
def test_every_fault_is_found_whatever_the_seed_and_the_habits(tmp_path, subtests, seed, habits):
    alone = "+".join(SOUND).split("+")
    linkers = build_all(tmp_path, [*alone, *(f"{name}+{habits}" for name in FAULTS)])
    submissions = grade(tmp_path / "out", linkers, seed=seed)
    for name in alone:
        with subtests.test(name):
            assert_full_marks(submissions[name])
    for name, fault in FAULTS.items():
        with subtests.test(name):
            assert_diagnosed(submissions[f"{name}+{habits}"], fault)
