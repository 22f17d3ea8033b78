"""How a link ended, and what control links say of a linker's options."""

import pytest

from linkmodel.arch import ARCHES
from linkmodel.link.errors import LinkFailed
from linkmodel.link.options.parse import parse_command
from linkspec.judge.ending import check_ending, names_symbol
from linkspec.judge.option_control import Control
from linkspec.toolchain.linker import find_linker
from linkspec.toolchain.process import Finished
from workshop import LINKERS

LINKED, REFUSED = Finished(0, None, b"", b""), Finished(1, None, b"", b"/tmp/x1/ld: no\n")
SOURCES = {
    "main.c": "int level(void); int main(void) { return level(); }",
    "level.c": "int level(void) { return 1; }",
}


def rules(ending):
    return [finding.rule for finding in ending.seen.findings]


def test_a_sound_link_must_succeed_and_write(shop):
    shop.compile(SOURCES)
    plan = shop.plan("start.o main.o level.o")
    assert check_ending(plan, LINKED, True).has_output
    assert rules(check_ending(plan, LINKED, False)) == ["link.sound-link-succeeds"]
    (finding,) = check_ending(plan, REFUSED, False).seen.findings
    assert (finding.rule, finding.details) == ("link.sound-link-succeeds", ("it said: ld: no",))


def test_an_unsound_link_must_be_refused(shop):
    shop.compile(SOURCES)
    plan = shop.plan("start.o main.o")
    accepted = check_ending(plan, LINKED, True)
    assert (rules(accepted), accepted.has_output) == (["resolution.no-undefined"], False)
    assert rules(check_ending(plan, REFUSED, True)) == []
    with pytest.raises(LinkFailed) as failure:
        shop.plan("start.o absent.o")
    assert rules(check_ending(failure.value, LINKED, True)) == ["link.input-exists"]


@pytest.mark.parametrize(
    "finished",
    [Finished(None, "SIGABRT", b"", b""), Finished(None, None, b"", b"", "ran for more than 1 s")],
)
def test_a_signal_or_a_time_out_is_no_refusal(shop, finished):
    shop.compile(SOURCES)
    assert rules(check_ending(shop.plan("start.o main.o"), finished, False)) == [
        "link.ends-cleanly"
    ]


def test_what_excuses_a_refusal(shop):
    shop.compile(SOURCES)
    doubtful = check_ending(shop.plan("main.o level.o"), REFUSED, False)
    assert (rules(doubtful), doubtful.excused) == ([], "no entry symbol _start")
    for inputs in ("start.o main.o level.o", "start.o main.o"):
        unknown = check_ending(shop.plan(inputs), REFUSED, False, lambda: ["--icf=all"])
        assert rules(unknown) == []
        assert unknown.seen.unchecked_facts == ["the linker does not take --icf=all"]


@pytest.mark.parametrize(
    ("text", "symbol", "is_named"),
    [
        ("undefined reference to `level'", "level", True),
        ("duplicate symbol: b.o: a.o: level", "level", True),
        ("undefined: \x1b[1;31mlevel\x1b[0m.", "level", True),
        ("cannot find level@@V1", "level@V1", True),
        ("undefined symbol: ns::f(char const *, int)", "_ZN2ns1fEPKci", True),
        ("undefined symbol: _ZN2ns1fEPKci", "_ZN2ns1fEPKci", True),
        ("undefined symbol: ns::f(int)", "_ZN2ns1fEPKci", False),
        ("error in level.o", "level", False),
        ("error in libx.a(level.o)", "level", False),
        ("/tmp/level/ld: error", "level", False),
        ("top-level error: levels, sublevel, level_2, .text.level", "level", False),
        ("error in (my level)", "level", False),
    ],
)
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_whether_a_refusal_names_the_symbol(text, symbol, is_named, stream):
    finished = Finished(1, None, **{"stdout": b"", "stderr": b"", stream: text.encode()})
    assert names_symbol(finished, symbol, ["level.o", "my level"]) == is_named


def control(linker, arguments, folder):
    command = parse_command(arguments.split(), folder)
    return Control(find_linker(linker).link, ARCHES["x86_64"], command)


@pytest.mark.parametrize("linker", [*LINKERS, "model"])
def test_a_control_tells_unknown_options_from_those_about_inputs(tmp_path, linker):
    known = (
        "-o app -e begin -u other --defsym=a=b --version-script gone.map --dynamic-list=gone.list"
        " -Lgone -lgone --start-group a.o --end-group --push-state --as-needed --pop-state -z now"
    )
    assert control(linker, known, tmp_path).refused_options() == []
    assert control(linker, f"{known} --no-such", tmp_path).refused_options() == ["--no-such"]


def test_a_linker_that_links_nothing_has_no_excuse(tmp_path):
    assert control("false", "a.o -z now", tmp_path).refused_options() == []


def test_a_keyword_that_draws_only_a_warning_is_ignored(tmp_path):
    assert control("ld", "a.o -z now -z nosuch", tmp_path).ignored_options() == [("-z", "nosuch")]
