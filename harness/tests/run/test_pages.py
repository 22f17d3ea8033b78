"""Page facts: true ones hold for the kernel and the model alike, and false ones fail."""

import ctypes
import mmap
import os

import pytest

from linkmodel.load import pages as model
from linkmodel.load.pages import PageState
from linkspec.run.launch import Launch
from linkspec.run.pages.facts import check_pages
from linkspec.run.pages.native import in_one_frame
from linkspec.run.pages.table import page_table
from linkspec.run.subject import Subject
from linkspec.spec.format import Run
from reasons import disagreements_of, notes_of
from workshop import LINKERS

LIBRARY = """
    #define PAGES(n) [n * 4096] __attribute__((aligned(4096)))
    char data PAGES(3) = {1}, zeros PAGES(5);
    __thread int local __attribute__((tls_model("initial-exec")));
    __attribute__((aligned(4096))) int work(int n) {
        data[4096 * n] = 0;
        zeros[8192] = 1;
        long ignored;  /* getcwd: the kernel writes the fifth page. */
        __asm__ volatile("syscall" : "=a"(ignored) : "a"(79), "D"(zeros + 16384), "S"(4096)
                         : "rcx", "r11", "memory");
        return data[0] + zeros[4096];
    }
    int down(int n) { return n ? down(n - 1) + 1 : 0; }"""
MAIN = """
    int work(int), down(int), quiet = 1, busy = 1;
    int main(void) { busy = 2; work(1); work(2); return down(2); }"""
LINKS = {
    "liba.so": "-shared lib.o",
    "app": "-pie -dynamic-linker /lib64/ld-linux-x86-64.so.2 start.o main.o liba.so",
}
AFTER_FIRST_CALL = {
    "work": "shared",
    "data": "shared",
    "data+0x1000": "copied",
    "data+8192": "shared",
    "zeros+0x1000": "zero-page",
    "zeros+0x2000": "zero-filled",
    "zeros+0x3000": "untouched",
    "zeros+0x4000": "zero-filled",
}


def build(shop, linker="ld", flags="-fPIC", options=""):
    shop.compile({"lib.c": LIBRARY}, flags)
    shop.compile({"main.c": MAIN}, "-fPIE")
    for output, arguments in LINKS.items():
        shop.run(f"{linker} {arguments} {options} -o {output}")
    return shop


@pytest.fixture
def built(shop):
    return build(shop)


def launch_of(shop):
    return Launch(shop.folder.resolve(), "app", {"LD_LIBRARY_PATH": "."})


def check(shop, *moments, native=True):
    def locate(file, name):
        symbols = (s for s in shop.elf(file).symbols if s.name == name and s.shndx)
        return next((symbol.value for symbol in symbols), None)

    plans = {output: shop.plan(arguments) for output, arguments in LINKS.items()}
    subject = Subject(shop.folder, "app", plans, locate, native)
    return check_pages(Run(pages=list(moments)), launch_of(shop), subject)


def in_library(at="leave work", **facts):
    return {"at": at, "of": "liba.so", **facts}


def is_clean(seen):
    return (seen.findings, seen.unchecked_facts, disagreements_of(seen), notes_of(seen)) == (
        [],
    ) * 4


@pytest.mark.parametrize("linker", LINKERS)
def test_the_kernel_and_the_model_agree_on_true_statements(shop, linker):
    seen = check(
        build(shop, linker),
        in_library("enter main", holding={"data+4096": "shared", "zeros+8192": "untouched"}),
        in_library(holding=AFTER_FIRST_CALL, got="copied"),
        in_library(nth=2, holding={"data+8192": "copied"}),
        {"at": "leave down", "nth": 3, "holding": {"main": "shared", "busy": "copied"}},
    )
    assert is_clean(seen), seen


@pytest.mark.parametrize("native", [True, False], ids=["kernel", "model"])
@pytest.mark.parametrize("word", list(PageState))
def test_every_false_statement_fails(built, word, native):
    false = {place: word.value for place, truth in AFTER_FIRST_CALL.items() if truth != word}
    got = {} if word == "copied" else {"got": word.value}
    seen = check(built, in_library(holding=false, **got), native=native)
    facts = {f"run.pages.0.holding.{place}" for place in false} | {f"run.pages.0.{k}" for k in got}
    assert {finding.fact for finding in seen.findings} == facts
    assert (seen.unchecked_facts, disagreements_of(seen)) == ([], [])


def test_a_text_relocation_ends_the_sharing(shop):
    build(shop, flags="-fno-pic -mcmodel=large", options="-z notext")
    assert is_clean(check(shop, in_library("enter main", holding={"work": "copied"})))
    (finding,) = check(shop, in_library("enter main", holding={"work": "shared"})).findings
    assert finding.rule == "pages.shared"
    assert finding.message == "at `enter main`, the page of liba.so that holds work is copied"


def test_the_linker_is_not_blamed_for_a_symbols_neighbours(built):
    seen = check(built, {"at": "leave work", "holding": {"quiet": "shared", "busy": "shared"}})
    assert [finding.fact for finding in seen.findings] == ["run.pages.0.holding.busy"]
    assert "only because of what else the page holds" in seen.unchecked_facts[0]


@pytest.mark.parametrize(
    ("place", "reason"),
    [("nothing", "is not known"), ("local", "is not known"), ("data+12288", "only 12288 bytes")],
)
def test_a_place_that_has_no_page_is_unchecked(built, place, reason):
    (unchecked,) = check(built, in_library(holding={place: "shared"})).unchecked_facts
    assert reason in unchecked


def test_a_moment_or_a_module_that_never_comes_does_not_pass(built):
    seen = check(
        built,
        in_library(nth=3, got="copied"),
        {"at": "enter main", "of": "libz.so", "got": "copied"},
        in_library("enter nothing", got="copied"),
    )
    assert [finding.fact for finding in seen.findings] == ["run.pages.0.at", "run.pages.1.of"]
    assert seen.unchecked_facts[0].startswith("run.pages.2.at")


def test_a_wrong_model_is_a_disagreement_and_the_kernel_decides(built, monkeypatch):
    monkeypatch.setattr(model, "AFTER_READ", {})
    seen = check(built, in_library(holding=AFTER_FIRST_CALL))
    assert not seen.findings
    assert "is zero-page to the kernel, and untouched to the model" in disagreements_of(seen)[0]


def test_a_page_that_one_process_has_to_itself_is_not_in_one_frame(tmp_path):

    (tmp_path / "page").write_bytes(bytes(4096))
    with (tmp_path / "page").open("rb") as file:
        maps = [mmap.mmap(file.fileno(), 4096, mmap.MAP_PRIVATE) for _ in range(2)]
    first, second = (ctypes.addressof(ctypes.c_char.from_buffer(page)) for page in maps)
    assert not in_one_frame({os.getpid(): first})
    assert in_one_frame({os.getpid(): second})
    maps[1][0] = 0
    assert not in_one_frame({os.getpid(): second})


def test_the_table_for_explain(built):
    rows = [row for row in page_table(launch_of(built)) if row.module == "liba.so"]
    zeros = next(s.value for s in built.image("liba.so").symbols if s.name == "zeros")
    states = [row.state for row in rows if row.start > zeros]
    assert states == ["zero-page", "zero-filled", "untouched", "zero-filled"]
    assert {row.state for row in rows if "X" in row.permissions} == {"shared"}
    assert {row.state for row in rows if row.holds_got} == {"copied"}


def test_the_kernel_alone_answers_where_the_emulator_abstains(shop):
    build(shop)
    unknown_call = (
        'int r; __asm__ volatile("syscall" : "=a"(r) : "a"(24) : "rcx", "r11"); busy = 2;'
    )
    shop.compile({"main.c": MAIN.replace("busy = 2;", unknown_call)}, "-fPIE")
    shop.run(f"ld {LINKS['app']} -o app")
    moment = in_library(holding={"data+4096": "copied", "data": "copied"})
    seen = check(shop, moment)
    assert [text.split(":")[0] for text in seen.unchecked_facts] == ["run.pages.0.holding.data"]
    assert (seen.findings, disagreements_of(seen)) == ([], [])
    assert len(check(shop, moment, native=False).unchecked_facts) == 2
