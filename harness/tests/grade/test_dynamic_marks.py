"""`linkspec grade dynamic` on its stand-in linkers: the right marks, and the right diagnosis."""

import pytest

from marks import Fault, assert_diagnosed, assert_full_marks, grade, native_failures, some_and_all
from stand_ins import build_all, declared_quirks

pytestmark = pytest.mark.needs("bwrap")

# Between them, these have every habit.
SOUND = [
    "ONLY_SYSV_HASH+NO_SECTION_HEADERS+ONE_SEGMENT+WIDE_PLT+EMPTY_TABLES+NOW_BY_OLD_TAG",
    "ONLY_GNU_HASH+OWN_BASE+EAGER_UNLESS_LAZY+ADDENDS_ALSO_IN_PLACE+COPIES_IN_DATA",
    "ONE_BUCKET+SLOT_FOR_EVERY_NAME+INDEX_IN_REGISTER",
]
HARMLESS = {
    "WRONG_PHDR_OFFSET": Fault("form/headers", "structure.segments", "PT_PHDR"),
    "WRONG_HEADER_SIZE": Fault("form/headers", "structure.header", "e_ehsize"),
    "NO_SYMENT": Fault("form/headers", "structure.dynamic", "DT_SYMENT"),
    "FUNCTIONS_WITHOUT_SIZE": Fault("form/headers", "export.attributes", "size 0"),
    "FIRST_WORD_ZERO": Fault("lazy/reserved-words", "got.reserved", "first word", "form/headers"),
}

REFUSED = "link.sound-link-succeeds"
# The refusal in needs-pic counts only if its twin links.
OWN_VARIABLE = "libraries/own-variable libraries/needs-pic"
FILLS_SLOTS = "got/several-slots got/call got/weak-is-zero pie/got"
IS_PIE = "pie/* imports/* lazy/* libraries/*"
HAS_PLT = "imports/* lazy/* libraries/*"
HAS_TWO_ENTRIES = "imports/two-libraries imports/one-address libraries/hash-table libraries/hidden"
HAS_EXPORTS = "imports/object-wins imports/copy imports/one-address libraries/*"
HIDDEN_IS_EXPORTED = Fault("libraries/hidden", "visibility.hidden-not-exported", "yet exported")

FAULTS = {
    "SKIPS_PLT32": Fault("got/plain-call", "relocation.value", "R_X86_64_PLT32", "*"),
    "GOTPCREL_AS_PC32": Fault(
        "got/variable", "got.slot", "GOTPCREL", f"{FILLS_SLOTS} imports/variable {OWN_VARIABLE}"
    ),
    "ONE_SLOT_FOR_ALL": Fault("got/several-slots", "got.slot", "second", "got/weak-is-zero"),
    "SLOTS_LEFT_EMPTY": Fault("got/variable", "got.slot", "reaches  0x0", FILLS_SLOTS),
    "WEAK_UNDEFINED_REFUSED": Fault("got/weak-is-zero", REFUSED, "undefined symbol"),
    "NEEDS_DATA": Fault("got/code-only", REFUSED, ".data", "libraries/code-only"),
    "PIE_IGNORED": Fault("pie/runs", "structure.header", "ET_DYN", IS_PIE),
    "NO_PHDR": Fault("pie/runs", "structure.segments", "no PT_PHDR", IS_PIE),
    "POINTERS_NOT_MOVED": Fault(
        "pie/pointer",
        "relocation.moves-with-base",
        "does not move",
        "pie/constant-pointer libraries/pointer",
    ),
    "SLOTS_NOT_MOVED": Fault("pie/got", "relocation.moves-with-base", "with no relocation"),
    "ADDENDS_ONLY_IN_PLACE": Fault(
        "pie/pointer",
        "relocation.value",
        "R_X86_64_RELATIVE",
        "pie/got pie/constant-pointer libraries/pointer",
    ),
    "RELRO_IN_RODATA": Fault("pie/constant-pointer", "relocation.text-is-marked", "read-only"),
    "PLT_JUMP_OFF": Fault("imports/call", "plt.call", "PLT entry", HAS_PLT),
    "FIRST_LIBRARY_ONLY": Fault("imports/two-libraries", "library.needed", "lacks libone.so"),
    "NEEDED_SORTED": Fault("imports/two-libraries", "library.needed", "out of order"),
    "NO_GLOB_DAT": Fault("imports/variable", "got.slot", "with no relocation", OWN_VARIABLE),
    "IMPORT_ADDEND_LOST": Fault("imports/pointer", "relocation.value", "R_X86_64_64"),
    "FIRST_DEFINITION_WINS": Fault(
        "imports/object-wins", "resolution.object-beats-library", "first"
    ),
    "LAST_DEFINITION_WINS": Fault(
        "imports/object-wins", "resolution.object-beats-library", "third", "libraries/interposed"
    ),
    "NO_COPY_RELOCATION": Fault("imports/copy", "relocation.copy", "no copy relocation"),
    "COPIES_ONE_WORD": Fault("imports/copy", "relocation.copy", "does not get all"),
    "NO_CANONICAL_PLT": Fault("imports/one-address", "relocation.one-address", "as its address"),
    "UNDEFINED_IMPORTED": Fault("imports/undefined", "resolution.no-undefined", "main.o"),
    "PUSHES_ZERO": Fault("lazy/own-slot", "plt.lazy", "hand the resolver", HAS_TWO_ENTRIES),
    "PUSHES_OFFSET": Fault("lazy/own-slot", "plt.lazy", "hand the resolver", HAS_TWO_ENTRIES),
    "LAZY_SLOTS_ZERO": Fault("imports/call", "plt.lazy", "first holds 0x0", HAS_PLT),
    "NO_RESERVED_WORDS": Fault(
        "imports/call", "layout.no-overlap", "reserved words", f"{HAS_PLT} form/headers"
    ),
    "ALWAYS_NOW": Fault(
        "lazy/first-call", "plt.lazy", "despite -z lazy", "lazy/own-slot lazy/reserved-words"
    ),
    "NOW_IGNORED": Fault("lazy/bind-now", "plt.bind-now", "despite -z now"),
    "LIBRARY_EXPORTS_NOTHING": Fault(
        "libraries/export", "export.defined", "not exported", "libraries/*"
    ),
    "PROGRAM_EXPORTS_NOTHING": Fault(
        "libraries/calls-program",
        "export.defined",
        "helper",
        "imports/object-wins libraries/interposed",
    ),
    "HASH_NOT_FOLDED": Fault("libraries/export", "export.hashed", "DT_HASH", HAS_EXPORTS),
    "CHAINS_DROPPED": Fault("libraries/hash-table", "export.hashed", "not lead to", HAS_EXPORTS),
    "VISIBILITY_IGNORED": HIDDEN_IS_EXPORTED,
    "FIRST_VISIBILITY_WINS": HIDDEN_IS_EXPORTED,
    "LAST_VISIBILITY_WINS": HIDDEN_IS_EXPORTED,
    "BINDS_LOCALLY": Fault("libraries/interposed", "export.preemptible", "helper", OWN_VARIABLE),
    "LIBRARY_UNDEFINED_REFUSED": Fault("libraries/calls-program", REFUSED, "undefined symbol"),
    "SONAME_NOT_WRITTEN": Fault("libraries/soname", "library.soname", "DT_SONAME is absent"),
    "NEEDED_BY_FILE_NAME": Fault("libraries/soname", "library.needed", "lacks libpart.so.1"),
    "NO_STACK_HEADER": Fault("libraries/stack", "structure.stack", "PT_GNU_STACK", "form/headers"),
    "NON_PIC_ACCEPTED": Fault("libraries/needs-pic", "relocation.needs-pic", "-fPIC"),
    "NO_32": Fault("libraries/needs-pic", REFUSED, "unknown relocation", "imports/one-address"),
}
ONE_OF_EACH_STAGE = (
    "ONE_SLOT_FOR_ALL",
    "SLOTS_NOT_MOVED",
    "NO_COPY_RELOCATION",
    "NO_GLOB_DAT",
    "PUSHES_ZERO",
    "VISIBILITY_IGNORED",
)


def grade_all(folder, names, *options, seed=7):
    linkers = build_all(folder, names, "dynamic")
    return grade(folder / "out", linkers, *options, rubric="dynamic", seed=seed)


def test_every_quirk_is_graded():
    assert declared_quirks("dynamic") == set("+".join((*SOUND, *HARMLESS, *FAULTS)).split("+"))


def test_sound_linkers_get_full_marks(tmp_path):
    for submission in grade_all(tmp_path, SOUND).values():
        assert_full_marks(submission)
        assert submission["score"] == 100


@some_and_all("imports/copy", "lazy/own-slot", "libraries/hash-table", "libraries/soname")
def test_harmless_faults_and_habits_give_programs_that_run_natively(tmp_path, only):
    linkers = build_all(tmp_path, ["PLAIN", *SOUND, "+".join(HARMLESS)], "dynamic")
    assert native_failures("dynamic", linkers, tmp_path, only) == []


def test_a_native_run_shows_a_real_fault(tmp_path):
    linkers = build_all(tmp_path, ["PUSHES_ZERO"], "dynamic")
    failures = native_failures("dynamic", linkers, tmp_path, ["-k", "lazy/"])
    assert [failure[1] for failure in failures] == ["lazy/own-slot"]


@some_and_all("form/", "lazy/reserved-words", "libraries/export")
def test_a_harmless_fault_costs_little(tmp_path, subtests, only):
    submissions = grade_all(tmp_path, HARMLESS, *only)
    for name, fault in HARMLESS.items():
        with subtests.test(name):
            assert_diagnosed(submissions[name], fault)
            assert 1 <= submissions[name]["max_score"] - submissions[name]["score"] <= 20


def test_a_fault_of_each_stage_is_diagnosed(tmp_path, subtests):
    only = [word for name in ONE_OF_EACH_STAGE for word in ("-k", FAULTS[name].case)]
    for name, submission in grade_all(tmp_path, ONE_OF_EACH_STAGE, *only).items():
        with subtests.test(name):
            assert_diagnosed(submission, FAULTS[name])


@pytest.mark.campaign
@pytest.mark.parametrize("seed", [1, 2])
def test_each_habit_alone_gets_full_marks(tmp_path, subtests, seed):
    habits = ["PLAIN", *"+".join(SOUND).split("+")]
    for name, submission in grade_all(tmp_path, habits, seed=seed).items():
        with subtests.test(name):
            assert_full_marks(submission)


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("seed", "habits"), [(1, "PLAIN"), (2, "ONLY_SYSV_HASH+NO_SECTION_HEADERS+WIDE_PLT")]
)
def test_every_fault_is_found_whatever_the_seed_and_the_habits(tmp_path, subtests, seed, habits):
    submissions = grade_all(tmp_path, [f"{name}+{habits}" for name in FAULTS], seed=seed)
    for name, fault in FAULTS.items():
        with subtests.test(name):
            assert_diagnosed(submissions[f"{name}+{habits}"], fault)
