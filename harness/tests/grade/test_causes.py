"""What a grade says of why points were lost, and that each fault is charged in proportion."""

import json
from textwrap import dedent

import pytest

from bench import invoke
from grading import HEAD, RUBRIC, SPECS, grade, write_rubric
from linkmodel.arch import ARCHES
from linkmodel.formats.elf.elf_class import with_header
from linkspec.grade.readable import readable
from stand_ins import SOURCE, build_stand_in, write_script

SCRIPTED = (SOURCE / "scripted_linker.py").read_text()
WRITES = "    Path(output).write_bytes(link(inputs))"


def scripted(shop, name, *edits):
    """The stand-in in Python, with some of its text replaced."""
    text = SCRIPTED
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    shop.write({name: text})
    return shop / name


def after_linking(statement):
    return WRITES, f"    out = link(inputs); {statement}; Path(output).write_bytes(out)"


def refusing(condition, words):
    return "        objects.append(file)\n", (
        f"        if any({condition} for s in file.symbols): sys.exit({words!r})\n"
        "        objects.append(file)\n"
    )


NO_BSS = "len(piece.data), piece.size, PAGE)", "len(piece.data), len(piece.data), PAGE)"


def keywords(*words):
    return [each for word in words for each in ("-k", word)]


def test_a_refusal_is_explained_by_what_the_case_has(shop):
    linker = scripted(shop, "a.py", ('{1: "<Q", 2: "<i", 4: "<i",', '{1: "<Q", 2: "<i",'))
    arguments = keywords("one-object/exit", "calls/call", "data/read", "duplicate-function")
    graded = grade(shop, linker, *arguments, rubric="static")
    feedback = graded.text.partition("\n\n")[2]
    assert feedback.startswith("Likeliest cause: your linker refuses links with R_X86_64_PLT32")
    assert "This case is the first with R_X86_64_PLT32" in feedback
    (cause,) = graded.submissions["a.py"]["causes"]
    assert (cause["points"], len(cause["cases"])) == (7, 4)
    assert graded.cases("a.py")["data/read"]["reason"] == "blocked by calls/call"


def test_a_case_is_blocked_only_for_the_same_cause(shop):
    linker = scripted(shop, "a.py", NO_BSS, refusing("s.index == COMMON", "COMMON is not done"))
    arguments = keywords("calls/call", "bss/zero", "bss/large", "common/alone", "common/merged")
    graded = grade(shop, linker, *arguments, rubric="static")
    assert {name: (c["status"], c["reason"]) for name, c in graded.cases("a.py").items()} == {
        "calls/call": ("pass", ""),
        "bss/zero": ("fail", ""),
        "bss/large": ("blocked", "blocked by bss/zero"),
        "common/alone": ("fail", ""),
        "common/merged": ("blocked", "blocked by common/alone"),
    }
    assert "the first with COMMON symbols" in graded.text
    blocked = graded.text.partition("BLOCKED")[2]
    assert (".bss" in blocked, "| COMMON is not done" in blocked) == (True, True)


def test_one_message_for_two_missing_features_is_two_causes(shop):
    linker = scripted(shop, "a.py", refusing("s.index == COMMON or s.bind == WEAK", "unsupported"))
    arguments = keywords("calls/call", "bss/zero", "weak/alone", "common/alone")
    causes = grade(shop, linker, *arguments, rubric="static").submissions["a.py"]["causes"]
    assert [cause["cause"] for cause in causes] == [
        "refuses links with COMMON symbols",
        "refuses links with weak definitions",
    ]


def test_a_hint_draws_on_no_hidden_case(shop):
    cases = "[{spec: secret.yaml, hidden: true}, call.yaml]"
    write_rubric(shop, HEAD + f"stages: {{only: {{cases: {cases}}}}}")
    linker = write_script(shop / "a", '[ -e unseen.o ] && exec ld "$@"; exit 1')
    graded = grade(shop, linker, "--confinement", "none")
    assert graded.cases("a")["only/call"]["causes"] == ["refuses links"]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("out[20] = 0", "e_version is 0"),
        ("out[5] = 0", "e_ident[EI_CLASS] and e_ident[EI_DATA] are 02 00"),
        ("out[-8] = 3", "p_align 0x1003"),
    ],
)
def test_a_fault_of_form_is_charged_once(shop, statement, words):
    linker = scripted(shop, "a.py", after_linking(statement))
    graded = grade(shop, linker, *keywords("form/", "calls/call", "data/read"), rubric="static")
    assert graded.scores == {"a.py": 4}
    assert words in graded.text.partition("Likeliest cause: ")[2].partition("\n")[0]
    assert "p_type   p_flags  p_offset" in graded.text


@pytest.mark.parametrize(
    ("sizes", "score"),
    [("PAGE, PAGE", 2), ("9 * PAGE, 9 * PAGE", 2), ("2 * PAGE + 1, 9 * PAGE", 0)],
)
def test_a_segment_may_run_past_the_file_unless_the_kernel_must_clear_that(shop, sizes, score):
    """The stand-in puts the program headers last, so a segment is added that holds them."""
    statement = (
        "n = out[56]; at = len(out) - 56 * n; out[56] += 1; "
        f"out += struct.pack('<II6Q', 1, 6, at, 0x7BBCD000, 0, {sizes}, PAGE)"
    )
    linker = scripted(shop, "a.py", after_linking(statement))
    graded = grade(shop, linker, *keywords("form/", "calls/call"), rubric="static")
    assert (graded.scores, "runs past the file's end" in graded.text) == ({"a.py": score}, True)


def test_the_form_case_is_charged_for_a_fault_that_only_another_case_shows(shop):
    linker = scripted(shop, "a.py", after_linking("out[20] = len(inputs)"))
    graded = grade(shop, linker, *keywords("form/", "calls/call"), rubric="static")
    form = graded.cases("a.py")["form/headers"]
    assert (graded.scores, form["status"]) == ({"a.py": 2}, "fail")
    assert "the output of calls/call breaks a rule of the ELF format" in form["reason"]
    assert "linkspec explain calls/call --rubric static" in graded.text


def test_the_kernel_keeps_the_tail_of_a_read_only_segment_and_so_does_the_model(shop):
    """The model's loader must agree with the run, or the case would stay ungraded."""
    code = """
        import struct, subprocess, sys
        subprocess.run(["ld.bfd", *sys.argv[1:]], check=True)
        out = bytearray(open(sys.argv[2], "rb").read())
        for at in range(64, 64 + 56 * out[56], 56):
            kind, flags, _, _, _, size = struct.unpack_from("<IIQQQQ", out, at)
            struct.pack_into("<Q", out, at + 32, size - ((kind, flags) == (1, 5)))
        open(sys.argv[2], "wb").write(out)
    """
    shop.write({"a.py": dedent(code), "lab.yaml": "format: 1\nextends: dynamic\nhelpers: ld.bfd"})
    cases = grade(shop, shop / "a.py", *keywords("form/", "pie/pointer")).cases("a.py")
    assert [case["status"] for case in cases.values()] == ["fail", "pass"]


def test_a_mended_fault_of_form_is_not_charged_from_kept_marks(shop):
    linker = scripted(shop, "a.py", after_linking("out[20] = 0"))
    assert grade(shop, linker, *keywords("form/", "calls/call"), rubric="static").scores == {
        "a.py": 2
    }
    assert grade(shop, scripted(shop, "a.py"), "-k", "form/", rubric="static").scores == {"a.py": 4}


def test_a_missing_module_is_quoted_only_from_a_public_case(shop):
    cases = "[{spec: secret.yaml, hidden: true}, call.yaml]"
    write_rubric(shop, HEAD + f"stages: {{only: {{cases: {cases}}}}}")
    linker = write_script(
        shop / "a", 'echo "No module named $*" | tr " " , | sed "s/,/ /;s/,/ /;s/,/ /" >&2; false'
    )
    problem = grade(shop, linker).submissions["a"]["problem"]
    assert ("main.o,a.o" in problem, "unseen" in problem) == (True, False)


@pytest.mark.parametrize(("cpu", "is_mended"), [("x86_64", True), ("riscv64", False)])
def test_a_wrong_class_is_of_form_only_where_the_kernel_ignores_it(shop, cpu, is_mended):
    shop.compile({"main.c": "int main(void) { return 0; }"})
    shop.run("ld start.o main.o -o app")
    data = with_header((shop / "app").read_bytes(), machine=ARCHES[cpu].machine)
    assert (readable(data[:4] + b"\0" + data[5:], ARCHES[cpu], []) == data) is is_mended


def test_without_a_form_case_a_fault_of_form_is_shown_and_counts_where_it_is_tested(shop):
    tested = SPECS["call.yaml"] + "rule: structure.header"
    cases = "[call.yaml, one.yaml, {spec: two.yaml, enforce: structure.*}]"
    rubric = HEAD + f"stages: {{only: {{cases: {cases}}}}}"
    write_rubric(shop, rubric, one=tested, two=SPECS["call.yaml"])
    linker = scripted(shop, "a.py", after_linking("out[20] = 0"))
    assert [c["status"] for c in grade(shop, linker).cases("a.py").values()] == [
        "pass",
        "fail",
        "fail",
    ]
    alone = invoke("grade", shop / "lab.yaml", linker, "-k", "call").output
    assert "so it costs nothing in this case:\n    the header's ELF version" in alone
    assert "no case has `form: true`" in invoke("grade", shop / "lab.yaml").output


def test_a_linker_that_copies_only_code_earns_the_first_stages(shop):
    linker = scripted(shop, "a.py", ("if s.flags & 2 and s.size]", "if s.flags & 4 and s.size]"))
    graded = grade(shop, linker, "--up-to", "calls", rubric="static")
    assert (graded.status, graded.scores) == (0, {"a.py": 20})


@pytest.mark.parametrize(
    ("script", "adapter", "ending"),
    [
        (
            "kill -ABRT $$",
            "adapter: {abort_is_refusal: true}",
            "aborted, which counts as refusing the link",
        ),
        ("exit 139", "", "died of SIGSEGV"),
    ],
)
def test_there_is_one_account_of_how_a_linker_ended(shop, script, adapter, ending):
    write_rubric(shop, RUBRIC + adapter)
    case = grade(shop, write_script(shop / "a", script), "-k", "call").cases("a")["basics/call"]
    assert [call["ending"] for call in case["calls"]] == [ending]
    assert case["findings"][0]["message"].endswith(f"the linker {ending}")


def test_the_platforms_start_with_the_likeliest_cause_and_name_no_private_file(shop):
    write_rubric(shop)
    graded = grade(shop, build_stand_in(shop.folder, "FIRST_WINS", name="a"))
    texts = [
        (graded.out / name).read_text()
        for name in ("gradescope/a/results.json", "prairielearn/a/results.json", "autolab/a.txt")
    ]
    assert json.loads(texts[0])["output"].startswith("Likeliest cause: ")
    for text in (*texts, (graded.out / "students/a.html").read_text()):
        assert ("linkspec grade rubric.yaml" in text, "student kit" in text) == (True, True)
        assert ("lab.yaml" in text, str(shop.folder) in text) == (False, False)
    assert "--case-seed" in texts[0]
    graded = grade(shop, shop / "a", "--seed", "fixed")
    assert "--case-seed" not in (graded.out / "gradescope/a/results.json").read_text()
